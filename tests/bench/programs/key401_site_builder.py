from pathlib import Path

import markdown


def build(content: Path, public: Path) -> int:  # expect: KEY401
    built = 0
    for source in sorted(content.glob("*.md")):
        page = public / (source.stem + ".html")
        if page.exists():
            continue
        body = markdown.markdown(source.read_text(encoding="utf-8"))
        page.write_text(f"<main>{body}</main>", encoding="utf-8")
        built += 1
    return built
