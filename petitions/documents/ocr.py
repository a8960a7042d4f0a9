"""The text in a picture, by the PP-OCR models that come inside rapidocr's package.

rapidocr turns each line by itself, and sorts lines from the top of the picture, which scrambles a page that is
sideways or tilted. So it only finds and recognises lines here. Their direction is decided for the whole page.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import rapidocr
from PIL import Image
from rapidocr.utils.process_img import get_rotate_crop_image

# Lines are found in a copy of about this many pixels, for speed, and recognised in the original.
DETECTION_PIXELS = 900_000
LONG_PICTURE = 2.5  # times its width: a scrolled screenshot or a till receipt, which needs more pixels
MIN_CONFIDENCE = 0.6
SAMPLE_LINES = 3
THREADS = 2

type Boxes = np.ndarray  # (lines, 4 corners clockwise from where the line starts, x and y)


def read(picture: Image.Image) -> str:
    picture, boxes = _find_lines(picture)
    if not len(boxes):
        return ""
    pixels = np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])  # the models take BGR
    axes = _axes(boxes)
    if _is_upside_down(pixels, _aligned(boxes, axes)):
        axes = -axes
    boxes = _aligned(boxes, axes)
    found = _recognise([get_rotate_crop_image(pixels, box) for box in boxes])
    rows = ([found[index] for index in row] for row in _rows(boxes @ axes.T))
    lines = (" ".join(text.strip() for text, score in row if score >= MIN_CONFIDENCE) for row in rows)
    text = "\n".join(filter(None, lines))
    # Leaves, bricks and cracks in a photo of a place come out as a stray letter or two.
    return text if sum(map(str.isalnum, text)) > 3 else ""


@cache
def _engine() -> rapidocr.RapidOCR:
    models = Path(rapidocr.__file__).parent / "models"
    return rapidocr.RapidOCR(
        params={
            # Given a path, rapidocr never downloads a model.
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.log_level": "error",
            "Det.limit_side_len": 32,
            "Det.box_thresh": 0.4,  # a false line is dropped later, when it does not read well
            # onnxruntime's own threads spin while they wait, which is costly on a busy machine.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )


def _find_lines(picture: Image.Image) -> tuple[Image.Image, Boxes]:
    """The detector misses most vertical lines, so a picture with any, or with no line, is tried both ways."""
    views = [picture, picture.transpose(Image.Transpose.ROTATE_90)]
    tried = []
    for view in sorted(views, key=lambda each: each.width):  # most pages are taller than wide
        tried.append((view, boxes := _detect(view)))
        width, height = np.ptp(boxes, axis=1).T
        if (width > 3 * height).any() and not (height > 2 * width).any():
            break
    return max(tried, key=lambda each: np.ptp(each[1][..., 0], axis=1).sum())


def _detect(picture: Image.Image) -> Boxes:
    budget = DETECTION_PIXELS * np.clip(max(picture.size) / min(picture.size) / LONG_PICTURE, 1, 3)
    scale = min(2, np.sqrt(budget / (picture.width * picture.height)))
    size = np.clip(np.array(picture.size) * scale // 32 * 32, 32, 12_800).astype(int)
    small = picture.resize((size[0], size[1]), Image.Resampling.BICUBIC)
    boxes = getattr(_engine()(small, use_rec=False), "boxes", None)
    return np.empty((0, 4, 2)) if boxes is None else (boxes * (picture.size / size)).astype(np.float32)


def _recognise(crops: list[np.ndarray]) -> list[tuple[str, float]]:
    """A line to a thread. A batch would be padded to its longest line."""
    engine = _engine()
    with ThreadPoolExecutor(THREADS) as threads:
        found: Any = threads.map(lambda crop: engine.recognize_txt([crop]), crops)
        return [(line.txts[0], line.scores[0]) for line in found]


def _axes(boxes: Boxes) -> np.ndarray:
    """Unit vectors along the lines and down the page, if it is not upside down."""
    sides = (boxes[:, 1:3] - boxes[:, 0:2]) @ [1, 1j]
    angle = np.angle((sides**2).sum()) / 2  # squared, opposite directions agree and the long sides prevail
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _aligned(boxes: Boxes, axes: np.ndarray) -> Boxes:
    """Start each box at the corner from which its first side runs along the lines."""
    sides = np.roll(boxes, -1, axis=1) - boxes
    first = (sides @ axes[0] / (np.linalg.norm(sides, axis=2) + 1e-6)).argmax(axis=1)
    return np.stack([np.roll(box, -start, axis=0) for box, start in zip(boxes, first, strict=True)])


def _is_upside_down(pixels: np.ndarray, boxes: Boxes) -> bool:
    """Read the start of the longest lines both ways. rapidocr's own test squeezes a line into 192 pixels."""
    longest = np.argsort(-np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1))[:SAMPLE_LINES]
    crops = [crop[:, : 7 * len(crop)] for crop in (get_rotate_crop_image(pixels, box) for box in boxes[longest])]
    found = _recognise([*crops, *(crop[::-1, ::-1] for crop in crops)])
    upright, turned = np.reshape([score for _text, score in found], (2, -1)).sum(axis=1)
    return bool(turned > upright)


def _rows(boxes: Boxes) -> Iterator[list[int]]:
    """Group upright boxes that lie side by side, from the top down and from left to right."""
    centres, heights = boxes.mean(axis=1), np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=1)
    row: list[int] = []
    for index in np.argsort(centres[:, 1]):
        if row and centres[index, 1] - centres[row[0], 1] > min(heights[index], heights[row[0]]) / 2:
            yield sorted(row, key=lambda each: centres[each, 0])
            row = []
        row.append(index)
    yield sorted(row, key=lambda each: centres[each, 0])
