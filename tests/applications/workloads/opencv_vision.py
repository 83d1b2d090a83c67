"""Runs OpenCV's multi-kernel algorithms on UMat arguments, and saves each result in the current directory."""

import cv2
import numpy as np

HEIGHT, WIDTH = 123, 162

blocks = np.random.default_rng(1).integers(0, 256, (HEIGHT // 6, WIDTH // 6), dtype=np.uint8)
pixels = cv2.resize(blocks, (WIDTH, HEIGHT))
frame, next_frame = cv2.UMat(pixels), cv2.UMat(np.roll(pixels, 2, axis=1))
matrix = cv2.UMat(pixels[:120, :160].astype(np.float32))
subtractor = cv2.createBackgroundSubtractorMOG2()
subtractor.apply(frame)
results = {
    "clahe": cv2.createCLAHE().apply(frame),
    "dft": cv2.dft(matrix),
    "gemm": cv2.gemm(matrix, matrix, 1, matrix, 0, flags=cv2.GEMM_2_T),
    "reduce": cv2.reduce(matrix, 1, cv2.REDUCE_SUM),
    "laplacian": cv2.Laplacian(frame, cv2.CV_16S, ksize=5),
    "filter_2d": cv2.filter2D(frame, -1, np.ones((5, 5), np.float32) / 25),
    "pyr_up": cv2.pyrUp(frame),
    "match_template": cv2.matchTemplate(frame, cv2.UMat(pixels[9:20, 9:20].copy()), cv2.TM_CCOEFF_NORMED),
    "good_features": cv2.goodFeaturesToTrack(frame, 20, 0.1, 5),
    "fast": sorted(point.pt for point in cv2.FastFeatureDetector_create().detect(frame)),
    "farneback": cv2.calcOpticalFlowFarneback(frame, next_frame, cv2.UMat(), 0.5, 2, 9, 2, 5, 1.1, 0),
    "stereo": cv2.StereoBM_create(16, 9).compute(next_frame, frame),
    "denoise": cv2.fastNlMeansDenoising(frame, h=10, templateWindowSize=3, searchWindowSize=7),
    "background": subtractor.apply(next_frame),
    "moments": list(cv2.moments(frame).values()),
}
for name, result in results.items():
    np.save(name, result.get() if isinstance(result, cv2.UMat) else result)
