"""Runs OpenCV's functions on UMat arguments, and saves each result in the current directory."""

import cv2
import numpy as np

HEIGHT, WIDTH = 243, 322

generator = np.random.default_rng(1)
for iteration in range(3):
    blocks = generator.integers(0, 256, (HEIGHT // 8, WIDTH // 8, 3), dtype=np.uint8)
    color = cv2.resize(cv2.UMat(blocks), (WIDTH, HEIGHT))
    gray = cv2.cvtColor(color, cv2.COLOR_BGR2GRAY)
    blurred = cv2.GaussianBlur(gray, (5, 5), 1.5)
    gradient = cv2.Sobel(gray, cv2.CV_32F, 1, 0)
    region = cv2.UMat(gray, [3, 100], [5, 206])
    results = {
        "resize": color,
        "gaussian_blur": blurred,
        "sobel": gradient,
        "hsv": cv2.cvtColor(color, cv2.COLOR_BGR2HSV),
        "add_weighted": cv2.addWeighted(gray, 1.5, blurred, -0.5, 0),
        "threshold": cv2.threshold(region, 128, 255, cv2.THRESH_BINARY)[1],
        "median_blur": cv2.medianBlur(gray, 3),
        "box_filter": cv2.blur(region, (7, 7)),
        "bilateral_filter": cv2.bilateralFilter(gray, 5, 30, 3),
        "dilate": cv2.dilate(gray, np.ones((3, 3), np.uint8)),
        "canny": cv2.Canny(blurred, 30, 90),
        "equalize_hist": cv2.equalizeHist(gray),
        "warp_affine": cv2.warpAffine(color, cv2.getRotationMatrix2D((100, 100), 20, 1), (WIDTH, HEIGHT)),
        "pyr_down": cv2.pyrDown(gray),
        "transpose": cv2.transpose(gray),
        "flip": cv2.flip(color, 1),
        "integral": cv2.integral(gray),
        "corner_harris": cv2.cornerHarris(gray, 3, 3, 0.04),
        "split": cv2.split(color)[1],
        "sum": cv2.sumElems(color),
        "min_max_loc": np.hstack(cv2.minMaxLoc(gradient)),
        "count_non_zero": cv2.countNonZero(gradient),
    }
    for name, result in results.items():
        np.save(f"{name}-{iteration}", result.get() if isinstance(result, cv2.UMat) else result)
