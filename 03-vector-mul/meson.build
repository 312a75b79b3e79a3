steps = [
  {'file': '01-cpu.cpp'},
  {'file': '02-verify.cu'},
  {'file': '03-timing-buggy.cu', 'timed': true},
  {'file': '03-timing-fixed.cu', 'small': ['10000000']},
  {'file': '04-phases.cu', 'bench': ['10000', '10000000', '100000000'], 'small': ['10000', '10000000']},
  {'file': '05-block-size.cu', 'bench': ['100000000 32'], 'small': ['4000000 32']},
  {'file': '06-intensity.cu', 'bench': ['1000000'], 'small': ['1000000']},
  {'file': '07-pinned.cu', 'ladder': true, 'bench': ['100000000'], 'small': ['10000000']},
  {'file': '08-streams.cu', 'ladder': true, 'bench': ['100000000'], 'small': ['10000000']},
]
