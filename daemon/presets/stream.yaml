description: STREAM
programs: [stream, stream.exe, 'stream_c*', stream_f, stream_f.exe, 'stream[._]omp*', 'stream[._]mpi*']
metrics:
  triad: {pattern: '^ ?Triad: +(\S+)', unit: MB/s, total: true}
  rate:
    pattern: '^ ?(?<name>Copy|Scale|Add|Triad): +(?<value>\S+)'
    unit: MB/s
    total: true
  # The shortest time of each kernel, from which its rate comes.
  timer: {pattern: '^ ?(?<name>Copy|Scale|Add|Triad): +\S+ +\S+ +(?<value>\S+)', unit: s}
primary: triad
expect:
  # The rows have no unit, so the heading must name this one.
  output: ['^ ?Function .*Rate \(?MB/s', 'Solution Validates']
  absent: 'Failed Validation'
