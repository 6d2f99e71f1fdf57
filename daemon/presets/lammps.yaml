description: LAMMPS
programs: [lmp, 'lmp_*', 'lmp-*', lammps]
# Without a screen, the log has the same lines. Of several partitions, the first is read.
output:
  - {when: ' -ps(?:creen)? (?!none\b)(\S+)', from: $1.0}
  - {when: '^(?=.* -p(?:artition)? )(?!.* -ps(?:creen)? ).* -sc(?:reen)? (?!none\b)(\S+)', from: $1.0}
  - {when: '^(?!.* -(?:ps|pscreen|sc|screen) ).* -p(?:artition)? ', from: screen.0}
  - {when: ' -pl(?:og)? (\S+)', from: $1.0}
  - {when: '^(?=.* -p(?:artition)? ).* -l(?:og)? (\S+)', from: $1.0}
  - {when: ' -p(?:artition)? ', from: log.lammps.0}
  - {when: '^(?=.* (?:-sc(?:reen)? none|> /dev/null)).* -l(?:og)? (\S+)', from: $1}
  - {when: ' (?:-sc(?:reen)? none|> /dev/null)', from: log.lammps}
  - {when: ' -sc(?:reen)? (\S+)', from: $1}
metrics:
  # Each `run` and `minimize` of the input has a loop of its own.
  loop: {pattern: '^Loop time of (\S+) on ', take: sum, unit: s}
  # The average over the ranks. Their table ends in "Other", and that of the threads does not.
  # The second line is the form before 2015.
  timer:
    pattern: |-
      (?x)^(?| (?=(?:\w+\ *\|.*\R)*?Other\ +\|) (?<name>\w+)\ *\| [^|\n]*\| \ *(?<value>[^|\s]+)
             | (?<name>\w+)\ +time\ \(%\)\ =\ (?<value>\S+) )
    take: sum
    unit: s
    optional: true
primary: loop
expect:
  output: '^Total wall time:|^Pair +time \(%\)'
  absent: ['^ERROR(?::| on proc)', '^Wall time limit reached']
  ranks:
    # "procs" counts threads too, so it serves only where nothing else does.
    count:
      - ' CPU use with (\d+) MPI tasks'
      - '^Loop time of \S+ on (\d+) procs(?!.*\R+(?:Performance.*\R)?.* CPU use with )'
    unless: '^Processor partition = |^Running on \d+ partitions'
    advice: use a LAMMPS that is built for this launcher's MPI, not a serial one
