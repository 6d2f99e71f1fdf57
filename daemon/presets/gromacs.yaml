description: GROMACS
aliases: [gmx]
programs: ['gmx mdrun', 'gmx_* mdrun', mdrun, 'mdrun_*']
output:
  - {when: ' -noappend\b', from: '*.part*.log'}
  - {when: ' -g ([^-\s]\S*?)(?:\.log)?(?: |$)', from: $1.log}
  - {when: ' -deffnm (\S+)', from: $1.log}
  - {when: 'mdrun', from: md.log}
  # A script hides the options.
  - {from: '*.log'}
# Of several simulations, the first is read.
within:
  - {when: ' -multidir (\S+)', from: $1}
checkpoint:
  read:
    - {when: ' -cpi ([^->\s]\S*?)(?:\.cpt)?(?: |$)', from: $1.cpt}
    - {when: '^(?=.* -cpi\b).* -deffnm (\S+)', from: $1.cpt}
    - {when: ' -cpi\b', from: state.cpt}
  written:
    - {when: ' -cpo ([^->\s]\S*?)(?:\.cpt)?(?: |$)', from: $1.cpt}
    - {when: ' -deffnm (\S+)', from: $1.cpt}
    - {from: state.cpt}
# It backs up the files of each earlier run, and would refuse to start after 99 of those.
environment: {GMX_MAXBACKUP: 1000000}
metrics:
  # Unlike the time, this holds when -maxh ends the run or -resethway restarts its clock.
  performance: {pattern: '^Performance: +(\S+)', take: last, unit: ns/day, better: higher}
  wall: {pattern: '^ +Time: +\S+ +(\S+)', take: last, unit: s}
  # The rows above "Total". A star marks those that separate PME ranks spend.
  timer:
    pattern: |-
      (?x)^\ (?<name>\w.{0,24}?) (?:\ \*)? \ +(?:\d+\ +\d+\ +\d+\ +)? (?<value>\d+\.\d{3})
      \ +[\d.]+\ +[\d.]+$ (?=(?:\R\ \w.*)*\R-+\R\ Total(?:\ +[\d.]+){3}$)
    take: last
    unit: s
    optional: true
  # The rows below it, into which "PME mesh" divides.
  pme:
    pattern: |-
      (?x)^\ PME\ (?<name>\w.{0,20}?) \ +\d+\ +\d+\ +\d+\ + (?<value>\d+\.\d{3})
      \ +[\d.]+\ +[\d.]+$ (?!(?:\R\ \w.*)*\R-+\R\ Total\ )
    take: last
    unit: s
    optional: true
primary: performance
expect:
  output: '^Finished mdrun|^Performance:'
  absent: ['^Fatal error:', '^Received the \S+ (?:\S+ )?signal']
  ranks:
    # The ranks of thread-MPI are one process.
    count: ['^Using (\d+) MPI process', '^Using \d+ MPI thread', '^MPI library: +none']
    unless: ['^This is simulation \d+ out of', ' -multi(?:dir)? ']
    advice: >-
      use gmx_mpi, built for this launcher's MPI; or, with the thread-MPI of plain gmx, write
      `launcher: none` and give it -ntmpi
