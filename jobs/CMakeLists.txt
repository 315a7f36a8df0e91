# How each job is shown. It mostly arranges text, where -O3 would double the build time and gain nothing.
set(presentation_sources
  presentation/integration.cpp
  presentation/lenn/figures.cpp
  presentation/lenn/presentation.cpp
  presentation/lenn/tables.cpp
  presentation/models/architectures_figure.cpp
  presentation/models/curves.cpp
  presentation/models/variables_table.cpp
  presentation/orbit/figures.cpp
  presentation/orbit/presentation.cpp
  presentation/predictors/comparison_table.cpp
  presentation/predictors/figures.cpp
  presentation/predictors/presentation.cpp
  presentation/predictors/ranking.cpp
  presentation/regime/presentation.cpp)
set_source_files_properties(${presentation_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(jobs
  SOURCES
    builtin.cpp
    ffnn.cpp
    integration_settings.cpp
    legendre.cpp
    lenn.cpp
    lenn_settings.cpp
    orbit.cpp
    predictor_forecast.cpp
    predictor_job.cpp
    predictor_scores.cpp
    regime.cpp
    ${presentation_sources}
  USES
    chaos
    nets
    report
    sweep
)
