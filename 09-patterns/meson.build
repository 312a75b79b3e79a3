gigabyte_of_bytes = ['1073741824']
gigabyte_of_words = ['268435456']

steps = [
  {'file': '01-stencil-buggy.cu'},
  {'file': '01-stencil-fixed.cu', 'small': ['2048 2048']},
  {'file': '02-histogram-buggy.cu'},
  {'file': '02-histogram-fixed.cu', 'bench': gigabyte_of_bytes, 'small': ['4000000']},
  {
    'file': '03-histogram-private.cu',
    'ladder': true,
    'bench': gigabyte_of_bytes,
    'small': ['4000000', '16000000'],
  },
  {
    'file': '04-histogram-tuned.cu',
    'ladder': true,
    'uses': ['cub'],
    'bench': gigabyte_of_bytes,
    'small': ['4000000', '16000000'],
  },
  {'file': '05-scan-block-buggy.cu'},
  {'file': '05-scan-block-fixed.cu', 'small': ['1024']},
  {'file': '06-scan.cu', 'bench': gigabyte_of_words, 'small': ['8000000']},
  {'file': '07-scan-look-back.cu', 'ladder': true, 'bench': gigabyte_of_words, 'small': ['8000000']},
  {
    'file': '08-scan-tuned.cu',
    'ladder': true,
    'uses': ['cub'],
    'bench': gigabyte_of_words,
    'small': ['8000000'],
  },
  {'file': '09-radix-sort.cu', 'capability': 70, 'bench': gigabyte_of_words, 'small': ['2000000']},
  {
    'file': '10-radix-staged.cu',
    'ladder': true,
    'capability': 70,
    'bench': gigabyte_of_words,
    'small': ['2000000'],
  },
  {
    'file': '11-radix-tuned.cu',
    'ladder': true,
    'uses': ['cub'],
    'bench': gigabyte_of_words,
    'small': ['2000000'],
  },
  {'file': '12-sparse.cu', 'bench': ['8388608 2', '65536 256'], 'small': ['500000 2', '16384 256']},
  {'file': '13-graph.cu', 'small': ['500000 8']},
  {'file': '14-libraries.cu', 'needs': ['cub'], 'small': ['2000000']},
]
