"""What no clip shows, pieced together from frames that do show its parts."""

import cv2
import numpy as np

from tests.support.room import frames_of


def frame_at(clip, time):
    return next(picture for at, picture in frames_of(clip) if at >= time).copy()


def pasted(picture, source, mask, matrix):
    part, share = (cv2.warpAffine(x, np.float32(matrix), picture.shape[1::-1]) for x in (source, mask))
    share = cv2.GaussianBlur(share, (0, 0), 1.5)[..., None]
    return np.uint8(part * share + picture * (1 - share))


def saved(path, picture):
    cv2.imwrite(str(path), picture[..., ::-1])
    return path


def crying_with_open_eyes(clips, path):
    """The crying face, with her own eyes from a later frame."""
    picture, later = (frame_at(clips / "cry_to_smile.mp4", time) for time in (1.1, 7.2))
    for (x, y), (to_x, to_y) in (((367, 130), (396, 183)), ((470, 128), (497, 184))):
        mask = cv2.ellipse(np.zeros(picture.shape[:2], np.float32), (x, y), (31, 17), 0, 0, 360, 1, -1)
        picture = pasted(picture, later, mask, [[1, 0, to_x - x], [0, 1, to_y - y]])
    return saved(path, picture)


def pointing_at_the_waist(clips, path):
    """The signer at rest, with his pointing forearm turned about the elbow to point at the image's left."""
    picture, pointing = (frame_at(clips / "index_finger.mkv", time) for time in (0, 0.86))
    picture[:, :170], picture[370:, :220] = picture[300, 140], picture[300, 140]
    outline = [(155, 300), (208, 228), (226, 215), (224, 188), (248, 175), (256, 158), (266, 160), (268, 215)]
    outline += [(248, 240), (236, 268), (195, 335), (160, 336)]
    mask = cv2.fillPoly(np.zeros(picture.shape[:2], np.float32), [np.array(outline)], 1)
    matrix = cv2.getRotationMatrix2D((175, 320), 125, 1) + np.array([[0, 0, 22], [0, 0, 35]])
    return saved(path, pasted(picture, pointing, mask, matrix))
