# shellcheck shell=bash
# What a job needs at your site. Copy it, edit it, and name it with `dynasweep submit --site FILE` or DYNASWEEP_SITE.

# With `--export=NONE` a job starts without your environment, and so without the command `module`.
# shellcheck source=/dev/null
command -v module >/dev/null || source /etc/profile

# The modules that dynasweep was built with; their names differ between sites. The report also needs gnuplot.
module purge
module load gcc openmpi hdf5-parallel gnuplot

# Only if the launcher that the job picks is not the one that your site recommends:
# export DYNASWEEP_LAUNCHER="srun --kill-on-bad-exit --mpi=pmix_v4"

# Only if your site recommends ROMIO for its file system, and has not made it the default of Open MPI:
# export OMPI_MCA_io=^ompio
