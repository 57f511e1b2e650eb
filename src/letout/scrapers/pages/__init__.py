"""Events from web pages: their markup for search engines, and what they show to people."""

from letout.scrapers.pages.crawling import Crawl, crawl
from letout.scrapers.pages.reading import Page, read_page

__all__ = ["Crawl", "Page", "crawl", "read_page"]
