dynasweep_module(archive
  SOURCES
    archive_file.cpp
    disk.cpp
    hdf5.cpp
    job_view.cpp
    lock.cpp
    merge.cpp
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
  PRIVATE HDF5::HDF5 MPI::MPI_C Threads::Threads)
# Its files share their headers, which take most of the time to compile.
set_target_properties(dynasweep_archive PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
