/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cases.h"

/* clang-format off */
#define UHD(format) { format, 3840, 2160, MEMORY_OFFERED }
#define UHD_FOREIGN { "NV12", 3840, 2160, MEMORY_FOREIGN }
#define HD(format) { format, 1920, 1080, MEMORY_OFFERED }

#define ADJUSTMENTS "contrast=1.2 brightness=0.05 saturation=1.3"
#define BALANCE "clfilter " ADJUSTMENTS
#define GRADE BALANCE " lut=look.cube sharpen=1"
#define FULL_GRADE GRADE " exposure=0.5"
#define LIGHT "clfilter exposure=0.5 temperature=0.2"
#define DCT "clfilter denoise=10 denoise-method=dct"
#define WEIGHTS_3X3 "0 -1 0 -1 5 -1 0 -1 0"
#define CONVOLVE "clfilter convolution=\"" WEIGHTS_3X3 "\""
#define ROW_OF_15 "1 2 3 4 5 6 7 8 7 6 5 4 3 2 1;"
#define FIVE(text) text text text text text
#define INVERT \
  "clkernel source=\"float4 filter (frame_t in, int2 pos) " \
  "{ return 1.0f - read_pixel (in, pos); }\""

#define CAMERA \
  "clfilter auto-exposure=true auto-white-balance=true auto-denoise=true denoise-temporal=1"
#define MASKED_BLUR "clcombiner name=combiner ! clfilter blur=15 roi-mask=true roi-invert=true"

#define LENS "clwarp lens=pinhole distortion=\"-0.28 0.09 0.001 -0.0005 -0.01\""
#define FISHEYE_VIEW "clwarp lens=fisheye pan=30 tilt=10 fov=80"
#define STABILIZE "clwarp stabilize=true"

#define BUS_LIMIT { "bus limit", BUS }
#define ELEMENT(name, properties, format) { name, ELEMENTS, name " " properties, format }
#define GL(name, properties) { name, ELEMENTS, \
  "glupload ! glcolorconvert ! " name " " properties " ! glcolorconvert ! gldownload" }
#define FF(name, options) { "FFmpeg " name, FFMPEG, name options, "yuv420p" }
#define FF_CL(name, options) { "FFmpeg " name, FFMPEG, \
  "hwupload," name options ",hwdownload,format=yuv420p", "yuv420p" }

#define VIDEOBALANCE ELEMENT ("videobalance", ADJUSTMENTS, "I420")
#define EQ_OPTIONS "=contrast=1.2:brightness=0.05:saturation=1.3"
#define BALANCE_PEERS VIDEOBALANCE, GL ("glcolorbalance", ADJUSTMENTS), FF ("eq", EQ_OPTIONS)
#define FF_GRADE { "FFmpeg eq,lut3d,unsharp", FFMPEG, \
  "eq" EQ_OPTIONS ",lut3d=look.cube,format=yuv420p,unsharp", "yuv420p" }
#define FF_EXPOSURE { "FFmpeg exposure", FFMPEG, "exposure=0.5", "gbrpf32le" }
#define FF_LUT { "FFmpeg lut3d", FFMPEG, "lut3d=look.cube", "gbrp" }
#define FF_3X3 "=" WEIGHTS_3X3 ":" WEIGHTS_3X3 ":" WEIGHTS_3X3

#define FORMAT_CASE(name, frames, pipeline) \
  { "bytes of " name, frames, pipeline, { { "I420", ELEMENTS, pipeline, "I420" } }, TRUE }
#define FORMAT_CASES(name, size, pipeline) \
  FORMAT_CASE (name, size ("NV12"), pipeline), FORMAT_CASE (name, size ("YUY2"), pipeline), \
  FORMAT_CASE (name, size ("BGRA"), pipeline), FORMAT_CASE (name, size ("P010_10LE"), pipeline)

#define CROWD(name, pipeline, format, count, size) \
  { name " in " #count " boxes of " #size, { format, 1920, 1080, MEMORY_OFFERED, count, size }, \
    pipeline " roi-type=face", { { "the whole frame", ELEMENTS, pipeline } } }
#define CROWD_CASES(format) \
  CROWD ("blur sigma 2", "clfilter blur=2", format, 2000, 2), \
  CROWD ("blur sigma 2", "clfilter blur=2", format, 200, 1000), \
  CROWD ("blur sigma 2", "clfilter blur=2", format, 2000, 1000), \
  CROWD ("balance", BALANCE, format, 2000, 2), CROWD ("balance", BALANCE, format, 200, 30)

#define SOFT_BLUR "clfilter blur=20 roi-type=face roi-shape=ellipse "
#define FEATHER_CASES(format) \
  { "feather 10 on 3 faces, held for 60 s", { format, 1280, 720, MEMORY_OFFERED, 3, 200, .is_tracked = TRUE }, \
    SOFT_BLUR "roi-feather=10 roi-hold=60", \
    { { "held for 0.5 s", ELEMENTS, SOFT_BLUR "roi-feather=10 roi-hold=0.5" } } }, \
  { "feather 200 on 2000 boxes of 30", { format, 1280, 720, MEMORY_OFFERED, 2000, 30 }, \
    SOFT_BLUR "roi-feather=200", { { "feather 10", ELEMENTS, SOFT_BLUR "roi-feather=10" } } }

#define TO(format, width, height) "video/x-raw,format=" #format ",width=" #width \
  ",height=" #height ",pixel-aspect-ratio=1/1"
#define UHD_TO(memory, ...) { "NV12", 3840, 2160, memory, .output = TO (__VA_ARGS__) }
#define HD_TO(...) { "NV12", 1920, 1080, MEMORY_OFFERED, .output = TO (__VA_ARGS__) }
#define SDR ",colorimetry=bt709"
#define BILINEAR "clconvertscale method=bilinear"
#define VIDEOCONVERTSCALE ELEMENT ("videoconvertscale", "method=catrom n-threads=0", NULL)
#define QUEUE " ! queue max-size-buffers=2 max-size-bytes=0 ! "
#define CUDA { "cudaconvertscale", ELEMENTS, "cudaupload ! cudaconvertscale ! cudadownload" }, \
  { "the same with queues", ELEMENTS, "cudaupload" QUEUE "cudaconvertscale" QUEUE "cudadownload" }
#define FF_SCALE(size, format) { "FFmpeg scale", FFMPEG, "scale=" size \
  "flags=bicubic+accurate_rnd+full_chroma_int:param0=0:param1=0.5,format=" format, "nv12" }
#define YUV { "libyuv", LIBYUV, "libyuv" }
#define AS_PQ "setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc:range=tv,"
#define FF_TONEMAP { "FFmpeg zscale,tonemap", FFMPEG, \
  AS_PQ "zscale=t=linear:npl=203,format=gbrpf32le," \
  "zscale=p=bt709,tonemap=reinhard:desat=0,zscale=t=bt709:m=bt709:r=tv,format=yuv420p", \
  "yuv420p10le" }

#define ON_DEVICE(name, pipeline, ...) { "device: " name, { "NV12", 3840, 2160, MEMORY_DEVICE }, \
  pipeline, { COPY, __VA_ARGS__ } }
#define CONVERTED(name, format, height, to, pipeline, ...) \
  { "device: " name, { format, (height) * 16 / 9, height, MEMORY_DEVICE, .output = to }, \
    pipeline, { COPY, __VA_ARGS__ } }
#define COPY { "a copy", DEVICE_COPY }
#define FF_ON_DEVICE(name, options) { "FFmpeg " name, FFMPEG, name options, "nv12" }
#define CUDA_ON_DEVICE(properties) { "cudaconvertscale", CUDA_ELEMENTS, "cudaconvertscale" properties }
#define TONEMAP_ON_DEVICE { "FFmpeg tonemap_opencl", FFMPEG, AS_PQ \
  "tonemap_opencl=reinhard:desat=0:peak=10:t=bt709:m=bt709:p=bt709:format=nv12", "p010le" }

#define FIELDS(format, height, memory) { format, (height) * 16 / 9, height, memory, .is_interlaced = TRUE }
#define FILM(format, height, memory) { format, (height) * 16 / 9, height, memory, .is_interlaced = TRUE, \
  .is_film = TRUE }
#define BWDIF "cldeinterlace method=bwdif"
#define PLAYER "cldeinterlace ! clfilter sharpen=0.5 ! clconvertscale"
#define SUBTITLES(name, format, height, memory, to) \
  { name, { format, (height) * 16 / 9, height, memory, .output = (to), .has_subtitles = TRUE }, \
    "clconvertscale", { { "no subtitles", NO_SUBTITLES, "clconvertscale" } } }

const Case gpu_cases[] = {
  { "balance", UHD ("NV12"), BALANCE,
    { BUS_LIMIT, { "queue-depth=1", ELEMENTS, BALANCE " queue-depth=1" }, BALANCE_PEERS } },
  { "balance + sharpen", UHD ("NV12"), BALANCE " sharpen=1", { BUS_LIMIT } },
  { "bilateral denoise", UHD ("NV12"), "clfilter denoise=10",
    { BUS_LIMIT, FF ("bilateral", "=2:0.15:7") } },
  { "median denoise", UHD ("NV12"), "clfilter denoise=1 denoise-method=median",
    { BUS_LIMIT, FF ("median", "") } },
  { "dct denoise", UHD ("NV12"), DCT, { BUS_LIMIT, FF_CL ("nlmeans_opencl", "") } },
  { "light", UHD ("NV12"), LIGHT, { BUS_LIMIT, FF_EXPOSURE } },
  { "size-33 LUT", UHD ("NV12"), "clfilter lut=look.cube", { BUS_LIMIT, FF_LUT } },
  { "blur sigma 2", UHD ("NV12"), "clfilter blur=2",
    { BUS_LIMIT, FF ("gblur", "=2"), GL ("gleffects_blur", "") } },
  { "blur sigma 8", UHD ("NV12"), "clfilter blur=8", { BUS_LIMIT, FF ("gblur", "=8") } },
  { "blur sigma 60", UHD ("NV12"), "clfilter blur=60", { BUS_LIMIT, FF ("gblur", "=60") } },
  { "sharpen", UHD ("NV12"), "clfilter sharpen=1",
    { BUS_LIMIT, FF ("unsharp", ""), FF_CL ("unsharp_opencl", "") } },
  { "3x3 convolution", UHD ("NV12"), CONVOLVE,
    { BUS_LIMIT, FF ("convolution", FF_3X3), FF_CL ("convolution_opencl", FF_3X3) } },
  { "15x15 convolution", UHD ("NV12"),
    "clfilter convolution=\"" FIVE (ROW_OF_15 ROW_OF_15 ROW_OF_15) "\"", { BUS_LIMIT } },
  { "edges", UHD ("NV12"), "clfilter edges=sobel",
    { BUS_LIMIT, FF ("sobel", "=1"), FF_CL ("sobel_opencl", "=1"), GL ("gleffects_sobel", "") } },
  { "camera", UHD ("NV12"), CAMERA, { BUS_LIMIT } },
  { "hide: pixelate 50 faces", { "NV12", 3840, 2160, MEMORY_OFFERED, 50, 200 },
    "clfilter pixelate=32 roi-type=face", { BUS_LIMIT } },
  { "hide: masked blur sigma 15", UHD ("NV12"), MASKED_BLUR, { BUS_LIMIT } },
  { "full grade", UHD ("NV12"), FULL_GRADE,
    { BUS_LIMIT, FF_GRADE } },
  { "full grade", UHD ("P010_10LE"), FULL_GRADE, { BUS_LIMIT } },
  { "one-pixel clkernel", UHD ("NV12"), INVERT, { BUS_LIMIT } },
  { "chain of four", UHD ("NV12"), BALANCE " ! " BALANCE " ! " BALANCE " ! " BALANCE,
    { { "one filter", ELEMENTS, BALANCE } } },
  { "all devices", UHD ("NV12"), FULL_GRADE " device=all",
    { { "the GPU alone", ELEMENTS, FULL_GRADE } } },
  { "balance", UHD_FOREIGN, BALANCE, { BALANCE_PEERS } },
  { "full grade", UHD_FOREIGN, FULL_GRADE, { BUS_LIMIT, { "memcpy on one thread", MEMCPY } } },
  { "convert to BGRA", UHD_TO (MEMORY_OFFERED, BGRA, 3840, 2160), BILINEAR, { BUS_LIMIT, CUDA } },
  { "convert to 720p", UHD_TO (MEMORY_OFFERED, NV12, 1280, 720), BILINEAR, { BUS_LIMIT, CUDA } },
  { "convert to 640x640 RGBP", UHD_TO (MEMORY_OFFERED, RGBP, 640, 640), BILINEAR,
    { BUS_LIMIT, CUDA } },
  { "convert PQ to 1080p NV12", { "P010_10LE", 3840, 2160, MEMORY_OFFERED,
    .colorimetry = "bt2100-pq", .output = TO (NV12, 1920, 1080) SDR }, "clconvertscale",
    { BUS_LIMIT } },
  { "deinterlace: auto", FIELDS ("NV12", 1080, MEMORY_OFFERED), "cldeinterlace", { BUS_LIMIT } },
  { "deinterlace: auto", FIELDS ("NV12", 2160, MEMORY_OFFERED), "cldeinterlace", { BUS_LIMIT } },
  { "deinterlace: bwdif", FIELDS ("NV12", 1080, MEMORY_OFFERED), BWDIF, { BUS_LIMIT } },
  { "deinterlace, sharpen and convert", { "NV12", 1920, 1080, MEMORY_OFFERED,
    .output = TO (BGRA, 1920, 1080), .is_interlaced = TRUE }, PLAYER, { BUS_LIMIT } },
  SUBTITLES ("subtitles, to 1080p BGRA", "NV12", 720, MEMORY_OFFERED, TO (BGRA, 1920, 1080)),
  SUBTITLES ("device: subtitles, to 2160p BGRA", "NV12", 1080, MEMORY_DEVICE, TO (BGRA, 3840, 2160)),
  SUBTITLES ("device: subtitles, to 2160p NV12", "NV12", 1080, MEMORY_DEVICE, TO (NV12, 3840, 2160)),
  { "device: deinterlace: auto", FIELDS ("NV12", 2160, MEMORY_DEVICE), "cldeinterlace", { COPY } },
  { "device: deinterlace: auto, film", FILM ("NV12", 2160, MEMORY_DEVICE), "cldeinterlace", { COPY } },
  { "device: deinterlace: bwdif", FIELDS ("NV12", 2160, MEMORY_DEVICE), BWDIF, { COPY } },
  { "device: deinterlace: bwdif", FIELDS ("NV12", 1080, MEMORY_DEVICE), BWDIF, { COPY } },
  { "warp: a lens", UHD ("NV12"), LENS, { BUS_LIMIT } },
  { "warp: stabilise", UHD ("NV12"), STABILIZE, { BUS_LIMIT } },
  { "warp: stabilise, delay 15", UHD ("NV12"), STABILIZE " stabilize-delay=15", { BUS_LIMIT } },
  ON_DEVICE ("warp: a lens, bilinear", LENS " method=bilinear"),
  ON_DEVICE ("warp: a lens", LENS),
  ON_DEVICE ("warp: a fisheye's view", FISHEYE_VIEW),
  ON_DEVICE ("warp: stabilise", STABILIZE),
  CONVERTED ("warp: a lens, to 1080p", "NV12", 2160, TO (NV12, 1920, 1080), LENS),
  ON_DEVICE ("balance", BALANCE),
  ON_DEVICE ("light", LIGHT),
  ON_DEVICE ("size-33 LUT", "clfilter lut=look.cube"),
  ON_DEVICE ("full grade", FULL_GRADE),
  ON_DEVICE ("blur sigma 2", "clfilter blur=2", FF_ON_DEVICE ("avgblur_opencl", "=3")),
  ON_DEVICE ("blur sigma 8", "clfilter blur=8"),
  ON_DEVICE ("blur sigma 60", "clfilter blur=60"),
  ON_DEVICE ("sharpen", "clfilter sharpen=1", FF_ON_DEVICE ("unsharp_opencl", "")),
  ON_DEVICE ("3x3 convolution", CONVOLVE, FF_ON_DEVICE ("convolution_opencl", FF_3X3)),
  ON_DEVICE ("edges", "clfilter edges=sobel", FF_ON_DEVICE ("sobel_opencl", "=1")),
  ON_DEVICE ("median denoise", "clfilter denoise=1 denoise-method=median"),
  ON_DEVICE ("bilateral denoise", "clfilter denoise=10"),
  ON_DEVICE ("dct denoise", DCT, { "FFmpeg nlmeans_opencl", FFMPEG, "nlmeans_opencl", "yuv420p" }),
  ON_DEVICE ("deband", "clfilter deband=2"),
  ON_DEVICE ("camera", CAMERA),
  ON_DEVICE ("pixelate", "clfilter pixelate=16"),
  ON_DEVICE ("fill", "clfilter fill-color=0x80ff0000"),
  ON_DEVICE ("masked blur sigma 15", MASKED_BLUR),
  ON_DEVICE ("one-pixel clkernel", INVERT),
  CONVERTED ("to BGRA", "NV12", 2160, TO (BGRA, 3840, 2160), BILINEAR, CUDA_ON_DEVICE ("")),
  CONVERTED ("to NV12", "BGRA", 2160, TO (NV12, 3840, 2160), BILINEAR, CUDA_ON_DEVICE ("")),
  CONVERTED ("to 2160p NV12", "NV12", 4320, TO (NV12, 3840, 2160), BILINEAR, CUDA_ON_DEVICE ("")),
  CONVERTED ("to 2160p BGRA", "NV12", 4320, TO (BGRA, 3840, 2160), BILINEAR, CUDA_ON_DEVICE ("")),
  CONVERTED ("to 2160p BGRA by catrom", "NV12", 1080, TO (BGRA, 3840, 2160), "clconvertscale"),
  CONVERTED ("to 1080p NV12 by catrom", "NV12", 2160, TO (NV12, 1920, 1080), "clconvertscale"),
  CONVERTED ("a quarter turn", "NV12", 2160, TO (NV12, 2160, 3840),
    "clconvertscale video-direction=90r", FF_ON_DEVICE ("transpose_opencl", "=clock"),
    CUDA_ON_DEVICE (" video-direction=90r")),
  { "device: PQ to SDR NV12", { "P010_10LE", 3840, 2160, MEMORY_DEVICE,
    .colorimetry = "bt2100-pq", .output = TO (NV12, 3840, 2160) SDR }, "clconvertscale",
    { COPY, TONEMAP_ON_DEVICE } },
  { "shared: balance", { "NV12", 3840, 2160, MEMORY_CUDA_TO_GL },
    "clupload ! " BALANCE " ! cldownload", { ELEMENT ("cudadownload", "", NULL) } },
  { "shared: full grade", { "NV12", 3840, 2160, MEMORY_CUDA },
    "clupload ! " FULL_GRADE " ! cldownload",
    { { "through system memory", ELEMENTS, "cudadownload ! " FULL_GRADE " ! cudaupload" } } },
  { "shared: full grade", { "NV12", 3840, 2160, MEMORY_TO_GL }, FULL_GRADE " ! cldownload",
    { { "clfilter ! glupload", ELEMENTS, FULL_GRADE " ! glupload" } } },
  CROWD_CASES ("NV12"),
  FEATHER_CASES ("NV12"),
  FORMAT_CASES ("full grade", UHD, FULL_GRADE),
  { NULL },
};

const Case cpu_cases[] = {
  { "balance", HD ("I420"), BALANCE, { VIDEOBALANCE, FF ("eq", EQ_OPTIONS) } },
  { "balance, one frame repeated", { "I420", 1920, 1080, MEMORY_OFFERED, .is_repeated = TRUE },
    BALANCE, { FF ("eq", EQ_OPTIONS) } },
  { "light", HD ("I420"), LIGHT, { FF_EXPOSURE } },
  { "size-33 LUT", HD ("I420"), "clfilter lut=look.cube", { FF_LUT } },
  { "blur sigma 2", HD ("I420"), "clfilter blur=2",
    { FF ("gblur", "=2"), { "OpenCV GaussianBlur", OPENCV, "GaussianBlur" } } },
  { "blur sigma 60", HD ("I420"), "clfilter blur=60",
    { { "blur sigma 4", ELEMENTS, "clfilter blur=4" } } },
  { "sharpen", HD ("I420"), "clfilter sharpen=1", { FF ("unsharp", "") } },
  { "3x3 convolution", HD ("I420"), CONVOLVE,
    { FF ("convolution", FF_3X3), { "OpenCV filter2D", OPENCV, "filter2D" } } },
  { "balance + LUT + sharpen", HD ("I420"), GRADE, { FF_GRADE } },
  { "full grade", HD ("I420"), FULL_GRADE, { FF_GRADE } },
  { "bilateral denoise", HD ("I420"), "clfilter denoise=10", { FF ("bilateral", "=2:0.15:7") } },
  { "dct denoise", HD ("I420"), DCT, { FF ("dctdnoiz", "=20") } },
  { "blur sigma 4 on a sixteenth", HD ("I420"),
    "clfilter blur=4 roi-x=700 roi-y=400 roi-width=480 roi-height=270",
    { { "the whole frame", ELEMENTS, "clfilter blur=4" } } },
  { "camera", HD ("I420"), CAMERA, { FF ("hqdn3d", "") } },
  { "deband", HD ("I420"), "clfilter deband=2", { FF ("deband", "") } },
  { "hide: pixelate", HD ("I420"), "clfilter pixelate=16", { FF ("pixelize", "=16:16") } },
  { "hide: masked blur sigma 15", HD ("I420"), MASKED_BLUR,
    { { "the plain blur", ELEMENTS, "clfilter blur=15" } } },
  { "convert to BGRA", HD_TO (BGRA, 1920, 1080), "clconvertscale",
    { VIDEOCONVERTSCALE, FF_SCALE ("", "bgra"), YUV } },
  { "convert to 720p", HD_TO (NV12, 1280, 720), "clconvertscale",
    { VIDEOCONVERTSCALE, FF_SCALE ("1280:720:", "nv12"), YUV } },
  { "convert to 360p RGB", HD_TO (RGB, 640, 360), "clconvertscale",
    { VIDEOCONVERTSCALE, FF_SCALE ("640:360:", "rgb24"), YUV } },
  { "convert PQ to SDR BGRx", { "I420_10LE", 1920, 1080, MEMORY_OFFERED,
    .colorimetry = "bt2100-pq", .output = TO (BGRx, 1920, 1080) }, "clconvertscale",
    { { "tone-curve=bt2390", ELEMENTS, "clconvertscale tone-curve=bt2390" } } },
  { "convert PQ to SDR I420", { "I420_10LE", 1920, 1080, MEMORY_OFFERED,
    .colorimetry = "bt2100-pq", .output = TO (I420, 1920, 1080) SDR }, "clconvertscale",
    { FF_TONEMAP } },
  { "deinterlace: auto", FIELDS ("I420", 1080, MEMORY_OFFERED), "cldeinterlace", { FF ("bwdif", "") } },
  { "deinterlace: auto, film", FILM ("I420", 1080, MEMORY_OFFERED), "cldeinterlace", { FF ("bwdif", "") } },
  { "deinterlace: bwdif", FIELDS ("I420", 1080, MEMORY_OFFERED), BWDIF, { FF ("bwdif", "") } },
  { "deinterlace: linear", FIELDS ("I420", 1080, MEMORY_OFFERED), "cldeinterlace method=linear",
    { ELEMENT ("deinterlace", "method=linear", NULL) } },
  { "warp: a lens, bilinear", HD ("I420"), LENS " method=bilinear",
    { { "OpenCV remap", OPENCV, "remap" }, FF ("lenscorrection", "=k1=-0.28:k2=0.09:i=bilinear") } },
  { "warp: a lens", HD ("I420"), LENS, { ELEMENT ("fisheye", "", "BGRx") } },
  { "warp: a fisheye's view", HD ("I420"), FISHEYE_VIEW,
    { FF ("v360", "=fisheye:flat:cubic:ih_fov=180:iv_fov=101:yaw=30:pitch=10:h_fov=80:v_fov=50:w=1920:h=1080") } },
  { "warp: a lens, to 720p", HD_TO (NV12, 1280, 720), LENS, { { "at 1080p, and then scaled", ELEMENTS,
    LENS " ! video/x-raw(ANY),width=1920,height=1080 ! clconvertscale" } } },
  { "warp: stabilise", HD ("I420"), STABILIZE, { FF ("deshake", "") } },
  SUBTITLES ("subtitles, to BGRA", "NV12", 1080, MEMORY_OFFERED, TO (BGRA, 1920, 1080)),
  SUBTITLES ("subtitles, to 1080p BGRA", "I420", 720, MEMORY_OFFERED, TO (BGRA, 1920, 1080)),
  SUBTITLES ("subtitles, to 720p", "NV12", 1080, MEMORY_OFFERED, TO (NV12, 1280, 720)),
  CROWD_CASES ("I420"),
  FEATHER_CASES ("I420"),
  FORMAT_CASES ("balance", HD, BALANCE),
  FORMAT_CASES ("blur sigma 2", HD, "clfilter blur=2"),
  { NULL },
};
/* clang-format on */
