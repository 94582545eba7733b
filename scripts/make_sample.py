#!/usr/bin/env python3
"""Prints data/sample.tns: made-up counts by day, hour, place and kind, with skewed row lengths."""

import random

SIZES = (30, 24, 40, 200)


def main() -> None:
    # Only random() is promised to give the same numbers in every Python version.
    uniform = random.Random(1).random
    print("# A generated sample, not real data: day, hour, place, kind, count.")
    for day in range(1, SIZES[0] + 1):
        for hour in range(1, SIZES[1] + 1):
            for place in range(1, SIZES[2] + 1):
                if uniform() > 0.15:
                    continue
                draws = int(2 / (1 - uniform()) ** 0.6)
                for kind in sorted({int((SIZES[3] + 1) ** uniform()) for _ in range(draws)}):
                    print(day, hour, place, kind, min(200, int((1 - uniform()) ** -0.6)))


if __name__ == "__main__":
    main()
