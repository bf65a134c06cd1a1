executable('player', 'player.c', dependencies: gst_video_dep)
