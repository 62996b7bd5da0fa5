"""Small PDFs, written out by hand. A line is its text, then its x, y, size and font where they matter."""

FONTS = {"prose": "Helvetica", "code": "Courier"}
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def line(text, y, x=72, size=10, font="prose"):
    return f"BT /{font} {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET"


def pdf(sheets, outline=(), trailer=""):
    """`outline` has each entry's title, sheet and children."""
    objects = ["", "", ""]  # the catalog, the sheets and the outline

    def add(source):
        objects.append(source)
        return len(objects)

    fonts = " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in FONTS.items()
    )
    numbers = []
    for content in map("\n".join, sheets):
        stream = add(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
        box = f"/MediaBox [0 0 612 792] /Resources << /Font << {fonts} >> >>"
        numbers.append(add(f"<< /Type /Page /Parent 2 0 R {box} /Contents {stream} 0 R >>"))

    def entries(children):
        following = ""
        for title, sheet, inner in reversed(children):
            first = entries(inner)
            number = add(f"<< /Title ({title}) /Dest [{numbers[sheet]} 0 R /Fit] {first} {following} >>")
            following = f"/Next {number} 0 R"
        return following.replace("Next", "First")

    objects[0] = "<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R >>"
    objects[1] = f"<< /Type /Pages /Count {len(numbers)} /Kids [{' '.join(f'{n} 0 R' for n in numbers)}] >>"
    objects[2] = f"<< {entries(outline)} >>"
    text, offsets = "%PDF-1.4\n", ""
    for number, source in enumerate(objects, 1):
        offsets += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{source}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>"
    return f"{text}{table}\nstartxref\n{len(text)}\n%%EOF\n".encode()


def manual(has_outline=True):
    sheets = [
        [
            line("1 Firing", 700, size=18),
            line("Warm the chamber first, and let the tem-", 670),
            line("perature rise by itself until the cone", 658),
        ],
        [
            line("bends. Never use <b> here.", 700),
            line("1.1 Schedules", 660, size=14),
            line("# by the hour", 630, font="code"),
            line("for step in plan:", 618, font="code"),
            line("fire(step)", 606, x=96, font="code"),
        ],
        [line("2 Cooling", 700, size=18), line("• Wait for a night.", 670), line("• Open the lid.", 658)],
    ]
    for number, (sheet, topic) in enumerate(zip(sheets, ("Firing", "Schedules", "Cooling"), strict=True), 7):
        sheet += [line(f"{topic} {number}", 760), line("The Kiln Company", 40)]
    return pdf(sheets, [("Firing", 0, [("Schedules", 1, [])]), ("Cooling", 2, [])] * has_outline)
