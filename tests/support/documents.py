"""Files as programs write them, and a web server of the test's own."""

import io

import docx
import openpyxl
import xlsxwriter
from aiohttp import web
from fpdf import FPDF
from reportlab.pdfgen.canvas import Canvas

CLAUSES = (
    "The parties shall meet each quarter to review the service.",
    "Notices are given in writing to the addresses on the first page.",
    "Neither party may assign this agreement without consent.",
    "The supplier keeps insurance that is usual in its trade.",
    "Headings are for convenience and have no bearing on meaning.",
)


def contract(pages, special):
    """Pages of standard clauses. `special` has a further sentence for some page numbers."""
    return [
        [*(f"{page}.{n} {CLAUSES[(page + n) % 5]}" for n in range(1, 16)), special.get(page, "")]
        for page in range(1, pages + 1)
    ]


def fpdf_file(pages, password=None):
    pdf = FPDF()
    pdf.set_font("helvetica", size=10)
    if password is not None:
        pdf.set_encryption(owner_password="owner", user_password=password)
    for lines in pages:
        pdf.add_page()
        pdf.multi_cell(0, 6, "\n".join(lines))
    return bytes(pdf.output())


def reportlab_file(pages):
    canvas = Canvas(data := io.BytesIO())
    for lines in pages:
        for number, line in enumerate(lines):
            canvas.drawString(40, 800 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def openpyxl_file(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def xlsxwriter_file(sheets):
    with xlsxwriter.Workbook(data := io.BytesIO(), {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return data.getvalue()


def word_file(heading, paragraphs, rows=()):
    file = docx.Document()
    file.add_heading(heading)
    for text in paragraphs:
        file.add_paragraph(text)
    table = file.add_table(0, len(rows[0]) if rows else 1)
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    file.save(data := io.BytesIO())
    return data.getvalue()


def html_page(*paragraphs):
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    menu = '<nav><a href="/">Home</a> <a href="/jobs">We are hiring</a></nav>'
    page = f"{menu}<main><article>{body}</article></main><footer>Cookies</footer>"
    return f"<!doctype html><html><body>{page}</body></html>"


def log_of(size, failure):
    """A test log of about `size` bytes, with one other line in its middle."""
    names = ("error_page", "timeout_retry", "failed_login", "cart", "invoice", "search", "export")
    lines = [
        f"tests/test_{names[n % 7]}.py::test_{names[n // 7 % 7]}_{n} PASSED [{n % 100:3}%]"
        for n in range(size // 58)
    ]
    lines.insert(len(lines) * 3 // 5, failure)
    return "\n".join([*lines, "Finished in 412 s"])


class Site:
    """Serves `pages`: by path, HTML, or a function from the request to a response."""

    def __init__(self):
        self.pages, self.requests = {}, []

    async def start(self):
        app = web.Application()
        app.router.add_get("/{path:.*}", self._serve)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    async def stop(self):
        await self._runner.cleanup()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    async def _serve(self, request):
        self.requests.append(request)
        if (page := self.pages.get(request.path)) is None:
            raise web.HTTPNotFound
        return (
            web.Response(text=page, content_type="text/html")
            if isinstance(page, str)
            else await page(request)
        )


def answering(**response):
    async def answer(request):
        return web.Response(**response)

    return answer


def redirect(to):
    return answering(status=302, headers={"Location": to})
