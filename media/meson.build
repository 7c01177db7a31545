media_sources = files('arrays.c', 'axes.c', 'decoding.c', 'device.c', 'pixels.c', 'player.c',
  'retired.c', 'sample.c', 'worker.c')
