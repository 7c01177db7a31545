media_sources = files('arrays.c', 'axes.c', 'canvas.c', 'device.c', 'feed.c', 'pipeline.c',
  'pixels.c', 'retired.c', 'sample.c', 'worker.c')
foreach name : ['clock', 'copy', 'cursor', 'decoder', 'describe', 'gaps', 'guard', 'index',
    'input', 'log', 'losses', 'nal', 'nvdec', 'packets', 'playback', 'renderer', 'seeker',
    'sequence', 'survey', 'track', 'unpack']
  media_sources += files(f'ffmpeg/@name@.c')
endforeach
