media_sources = files('arrays.c', 'axes.c', 'device.c', 'feed.c', 'pipeline.c', 'pixels.c',
  'retired.c', 'sample.c', 'worker.c', 'ffmpeg/clock.c', 'ffmpeg/decoder.c', 'ffmpeg/describe.c',
  'ffmpeg/input.c', 'ffmpeg/log.c', 'ffmpeg/nal.c', 'ffmpeg/nvdec.c', 'ffmpeg/playback.c',
  'ffmpeg/renderer.c', 'ffmpeg/sequence.c', 'ffmpeg/track.c', 'ffmpeg/unpack.c',
  'ffmpeg/packets.c')
