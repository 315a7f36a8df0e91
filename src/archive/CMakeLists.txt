dynasweep_module(archive
  SOURCES
    archive_file.cpp
    array_buffers.cpp
    attributes.cpp
    disk.cpp
    hdf5.cpp
    inference.cpp
    job_view.cpp
    lock.cpp
    merge.cpp
    messages.cpp
    outdated.cpp
    overflow.cpp
    planned.cpp
    prepare.cpp
    reader.cpp
    rewrite.cpp
    settings_json.cpp
    stock.cpp
    summary.cpp
    table.cpp
    writer.cpp
  USES sweep
  PRIVATE HDF5::HDF5 MPI::MPI_C Threads::Threads $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
