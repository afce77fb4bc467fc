if not (microhttpd.found() and expat.found())
  subdir_done()
endif

command_tests += files('test_live.py', 'test_routes.py')

# The page is the same in every build, so the slow ones leave the browser out.
node = find_program('node', required: false)
has_playwright = import('fs').is_dir('../node_modules/playwright-core')
if not (node.found() and has_playwright and find_program('chromium', required: false).found())
  warning('The viewer\'s page is not tested: scripts/install-packages test installs what that needs')
elif test_environment['FSMBOT_SLOW_BUILD'] == 'false'
  test(
    'page',
    node,
    args: ['--test-reporter=tap', files('test_page.js')],
    depends: fsmbot_command,
    protocol: 'tap',
    env: test_environment,
    timeout: 600,
  )
endif
