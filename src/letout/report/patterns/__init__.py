"""The page and the exports of `letout patterns`."""
