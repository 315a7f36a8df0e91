# shellcheck shell=bash
# What a job needs at your site. Copy it, edit it, and name it with `dynasweep submit --site FILE` or DYNASWEEP_SITE.

# The modules that dynasweep was built with; their names differ between sites. The report also needs gnuplot.
module purge
module load gcc openmpi hdf5-parallel gnuplot

# Only if the launcher that the job picks is not the one that your site recommends:
# export DYNASWEEP_LAUNCHER="srun --kill-on-bad-exit --mpi=pmix_v4"

# Only if your site recommends ompio for its file system:
# export OMPI_MCA_io=ompio
