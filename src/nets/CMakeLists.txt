dynasweep_module(nets
  SOURCES
    ffnn/cholesky_solver.cpp
    ffnn/conjugate_gradient_solver.cpp
    ffnn/kronecker.cpp
    ffnn/network.cpp
    ffnn/normal_matrix.cpp
    ffnn/problem.cpp
    ffnn/stored_network.cpp
    ffnn/training.cpp
    legendre/expansion.cpp
    legendre/stored_expansion.cpp
    lenn/errors.cpp
    lenn/least_squares.cpp
    lenn/objective.cpp
    lenn/sizes.cpp
    lenn/solution.cpp
    lenn/solver.cpp
    lenn/stretch.cpp
    lenn/window.cpp
    predictor/dataset.cpp
    predictor/departure.cpp
    predictor/forecast.cpp
    predictor/predictor.cpp
    predictor/regression.cpp
    predictor/scores.cpp
    predictor/stored_encoding.cpp
    predictor/training_orbit.cpp
  USES
    dynamics
    optim
  PRIVATE Eigen3::Eigen
)
# Optimising Eigen's eigensolver further takes longer than all the rest of the module, and gains little.
set_source_files_properties(ffnn/kronecker.cpp PROPERTIES COMPILE_OPTIONS -O1)
