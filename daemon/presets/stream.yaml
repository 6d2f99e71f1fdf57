description: STREAM
programs: [stream, stream.exe, 'stream_c*', stream_f, stream_f.exe, 'stream[._]omp*', 'stream[._]mpi*']
metrics:
  triad: {pattern: '^ ?Triad: +(\S+)', unit: MB/s, total: true}
  rate:
    pattern: '^ ?(?<name>Copy|Scale|Add|Triad): +(?<value>\S+)'
    unit: MB/s
    total: true
  # The shortest, from which the rate comes. The other kernels are no part of it.
  triad_time: {pattern: '^ ?Triad: +\S+ +\S+ +(\S+)', unit: s}
primary: triad
expect:
  # The rows have no unit, so the heading must name this one.
  output: ['^ ?Function .*Rate \(?MB/s', 'Solution Validates']
  absent: 'Failed Validation'
  ranks:
    # The usual version has only threads.
    count: ['distributed across (\d+) MPI ranks', '^ ?Number of processors = +(\d+)', '^ ?Triad:']
    advice: sweep `threads` in place of `ranks`, or use its MPI version
