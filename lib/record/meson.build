hosted_sources += files(
  'capture.c',
  'capture_robot.c',
  'frame_sections.c',
  'frame_writer.c',
  'frames.c',
  'interposer.c',
  'items.c',
  'json_out.c',
  'manifest.c',
  'mcap.c',
  'mcap_reader.c',
  'mcap_writer.c',
  'opening.c',
  'queue.c',
  'recorder.c',
  'recording.c',
  'scene.c',
  'schemas.c',
  'scribe.c',
  'settings.c',
  'stand_ins.c',
  'topics.c',
  'wire.c',
)

library_dependencies += dependency('threads')
library_arguments += '-DFSB_OBSERVED'
