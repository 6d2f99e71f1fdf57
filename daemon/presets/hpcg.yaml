description: High-Performance Conjugate Gradients
programs: [xhpcg, 'xhpcg_*', 'xhpcg-*']
# The report's name has the date. Version 3.1 writes KEY=VALUE, and earlier ones YAML.
output:
  - {from: 'HPCG-Benchmark*'}
metrics:
  rate:
    pattern: 'HPCG result is VALID with a GFLOP/s rating of[=:] *(\S+)'
    unit: GFLOP/s
    total: true
  timer:
    pattern: '^(?:Benchmark Time Summary::|  )(?<name>DDOT|WAXPBY|SpMV|MG)[=:] *(?<value>\S+)'
    unit: s
    optional: true
  # A run lasts as long as it is told to, so the kernels' rates say more than their times.
  kernel:
    pattern: '^GFLOP/s Summary::Raw (?<name>DDOT|WAXPBY|SpMV|MG)=(?<value>\S+)'
    unit: GFLOP/s
    total: true
    optional: true
primary: rate
expect:
  absent: 'HPCG result is[=:] *INVALID'
  ranks:
    count: 'Distributed Processes[=:] *(\d+)'
