command: pw.x -in si.in
parameters: {ranks: [1, 2]}
preset: quantum-espresso
