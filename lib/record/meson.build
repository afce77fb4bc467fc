hosted_sources += files(
  'capture.c',
  'frame_writer.c',
  'frames.c',
  'hardware.c',
  'items.c',
  'manifest.c',
  'mcap.c',
  'mcap_reader.c',
  'mcap_writer.c',
  'recorder.c',
  'recording.c',
  'replay.c',
  'replay_host.c',
  'replay_step.c',
  'run_hooks.c',
  'settings.c',
  'stubs.c',
  'topics.c',
  'writer_thread.c',
)

library_dependencies += dependency('threads')
library_arguments += '-DFSB_OBSERVED'
