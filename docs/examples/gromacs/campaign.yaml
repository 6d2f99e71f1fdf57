command: gmx_mpi mdrun -deffnm water
parameters: {ranks: [1, 2]}
preset: gromacs
