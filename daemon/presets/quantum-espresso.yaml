description: Quantum ESPRESSO
aliases: [qe, espresso, pwscf]
programs: [pw.x, cp.x, ph.x, neb.x, hp.x]
metrics:
  # The program's own clock, as in "PWSCF : 1m14.20s CPU 1m15.00s WALL". Some programs print it
  # as they go, so only the line before the end counts. Several programs in a row are added up.
  wall:
    pattern: |-
      (?x)^\ +\S+\ *:.*\ CPU\ +(\d[^A-Z\n]*?)\ +WALL\ *$
      (?=(?:\R(?!.*\ WALL\ *$|\ +This\ run\ was).*)*+ \R\ +This\ run\ was\ terminated)
    take: sum
    unit: s
  # Likewise, a routine counts where it is listed for the last time.
  timer:
    pattern: |-
      (?x)^\ +(?<name>\S.{0,11}?)\ *:\ +\S+\ CPU\ +(?<value>\S+)\ WALL\ \(.*
      (?=(?:\R(?!\ +\k<name>\ *:\ .*WALL|\ +This\ run\ was).*)*+ \R\ +This\ run\ was\ terminated)
    take: sum
    unit: s
    optional: true
primary: wall
expect:
  # It says this after giving up, too.
  output: 'JOB DONE'
  absent:
    - 'convergence NOT achieved'
    - 'No convergence has been achieved'
    - 'The maximum number of steps has been reached'
    - 'Maximum CPU time exceeded'
    - 'Program stopped by user request'
    - 'Error in routine'
  ranks:
    count:
      - 'Parallel version \(MPI\), running on +(\d+)'
      - 'Number of MPI processes: +(\d+)'
      - '^ +Serial (?:multi-threaded )?version'
    advice: use a parallel version that is built for this launcher's MPI
