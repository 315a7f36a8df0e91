dynasweep_module(nets
  SOURCES
    cholesky_solver.cpp
    conjugate_gradient_solver.cpp
    dataset.cpp
    expansion.cpp
    ffnn.cpp
    ffnn_problem.cpp
    ffnn_training.cpp
    forecast.cpp
    kronecker.cpp
    lenn_errors.cpp
    lenn_least_squares.cpp
    lenn_objective.cpp
    lenn_solution.cpp
    lenn_solver.cpp
    lenn_window.cpp
    normal_matrix.cpp
    scores.cpp
    stored_model.cpp
    training_orbit.cpp
  USES
    dynamics
    optim
  PRIVATE Eigen3::Eigen
)
# Optimising Eigen's eigensolver further takes longer than all the rest of the module, and gains little.
set_source_files_properties(kronecker.cpp PROPERTIES COMPILE_OPTIONS -O1)
