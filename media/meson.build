media_sources = files('arrays.c', 'decoding.c', have_cuda ? 'device.c' : 'device-absent.c',
  'pixels.c', 'player.c', 'retired.c')
