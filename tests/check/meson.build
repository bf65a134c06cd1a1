test_deps = [gst_check_dep, gst_video_dep, m_dep]
support = static_library('support', 'support/picture.c', 'support/reference.c', 'support/rig.c', dependencies: test_deps)
foreach name : ['steps', 'pictures']
  executable(name, name + '.c', link_with: support, dependencies: test_deps)
endforeach
