"""Answers JSON requests on stdin by driving LibreOffice. Runs under the Python that owns `uno`."""

import json
import re
import sys
import time

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException

LOGICAL, FORMULAS = 1024, 16
DIGIT = 196  # the width of one in Calibri 11, in hundredths of a millimetre
documents = []


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(1200):
        try:
            context = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        except NoConnectException:
            time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


def options(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def edges(at):
    return [at.StartRow + 1, at.StartColumn + 1, at.EndRow + 1, at.EndColumn + 1]


def block(sheet, top, left, bottom, right):
    return sheet.getCellRangeByPosition(left - 1, top - 1, right - 1, bottom - 1)


def in_excel_syntax(text):
    return re.sub(r"\$('[^']+'|\w+)\.", r"\1!", text)


def positions(ranges, top, left):
    for first_row, first_column, last_row, last_column in map(edges, ranges):
        for row in range(first_row, last_row + 1):
            for column in range(first_column, last_column + 1):
                yield row - top, column - left


class Document:
    def __init__(self, url):
        # LibreOffice reads an add-in, but does not recognise one by itself.
        kind = {"FilterName": "Calc MS Excel 2007 VBA XML"} if url.endswith(".xlam") else {}
        self.calc = desktop.loadComponentFromURL(url, "_blank", 0, options(Hidden=True, **kind))
        self.sheet = self.calc.Sheets.getByName

    def names(self):
        return self.calc.Sheets.ElementNames

    def date1904(self):
        return self.calc.NullDate.Year == 1904

    def defined_names(self):
        return {name.Name: "=" + in_excel_syntax(name.Content) for name in self.calc.NamedRanges}

    def visible(self, sheet):
        return -1 if self.sheet(sheet).IsVisible else 0

    def show(self, sheet, state):
        self.sheet(sheet).IsVisible = state == -1

    def fonts(self, sheet):
        found = []
        for alike in block(self.sheet(sheet), *self.used(sheet)).getUniqueCellFormatRanges():
            font = [
                *(alike.CharFontName, alike.CharHeight, alike.CharWeight > 100),
                *(alike.CharPosture.value != "NONE", alike.CharUnderline > 0),
                *(alike.CharStrikeout > 0, f"{max(alike.CharColor, 0):06X}"),
            ]
            found += [[*at, font] for at in positions(alike.RangeAddresses, 0, 0)]
        return found

    def width(self, sheet, column):
        return self.sheet(sheet).Columns.getByIndex(column - 1).Width / DIGIT - 0.71

    def used(self, sheet):
        cursor = self.sheet(sheet).createCursor()
        cursor.gotoStartOfUsedArea(False)
        cursor.gotoEndOfUsedArea(True)
        return edges(cursor.RangeAddress)

    def cells(self, sheet, area):
        cells = block(self.sheet(sheet), *area)
        rows = [[[v if v != "" else None, None, ""] for v in row] for row in cells.DataArray]
        for alike in cells.getUniqueCellFormatRanges():
            style = self.calc.NumberFormats.getByKey(alike.NumberFormat)
            code, is_logical = style.FormatString, style.Type & LOGICAL
            for row, column in positions(alike.RangeAddresses, *area[:2]):
                cell = rows[row][column]
                cell[2] = code
                if is_logical and isinstance(cell[0], float):
                    cell[0] = bool(cell[0])
        for row, column in positions(cells.queryContentCells(FORMULAS).RangeAddresses, *area[:2]):
            cell = cells.getCellByPosition(column, row)
            rows[row][column][1] = in_excel_syntax(cell.Formula)
            if cell.getError():
                rows[row][column][0] = {"error": cell.String}
        return rows

    def put(self, sheet, top, left, rows):
        cells = block(self.sheet(sheet), top, left, top + len(rows) - 1, left + len(rows[0]) - 1)
        cells.FormulaArray = tuple(tuple("" if v is None else str(v) for v in row) for row in rows)

    def hidden_rows(self, sheet):
        top, left, bottom, right = self.used(sheet)
        parts = block(self.sheet(sheet), top, left, bottom, right).queryVisibleCells()
        shown = {r for at in parts.RangeAddresses for r in range(at.StartRow + 1, at.EndRow + 2)}
        return sorted(set(range(top, bottom + 1)) - shown)

    def is_column_hidden(self, sheet, column):
        return not self.sheet(sheet).Columns.getByIndex(column - 1).IsVisible

    def evaluate(self, sheet, formula, height):
        """Work out an array formula in the sheet's last column, and clear it away again."""
        spare = block(self.sheet(sheet), 1, 1024, height, 1024)
        spare.ArrayFormula = "=" + formula.replace(",", ";")
        rows = spare.DataArray
        spare.ArrayFormula = ""
        return rows

    def merges(self, sheet):
        page, found = self.sheet(sheet), []
        for alike in block(page, *self.used(sheet)).getCellFormatRanges():
            cursor = page.createCursorByRange(alike.getCellByPosition(0, 0))
            if cursor.getIsMerged():
                cursor.collapseToMergedArea()
                found.append(edges(cursor.RangeAddress))
        return found

    def tables(self, sheet):
        return [
            [table.Name, edges(table.DataArea), table.TotalsRow, table.ContainsHeader, []]
            for table in self.calc.DatabaseRanges
            if self.names()[table.DataArea.Sheet] == sheet
        ]

    def charts(self, sheet):
        return [
            [in_excel_syntax(text) for text in chart.EmbeddedObject.UsedRangeRepresentations]
            for chart in self.sheet(sheet).Charts
        ]

    def pivot_sources(self, sheet):
        tables = self.sheet(sheet).DataPilotTables
        return [f"'{self.names()[table.SourceRange.Sheet]}'!R1C1" for table in tables]

    def shape_names(self, sheet):
        return [shape.Name for shape in self.sheet(sheet).DrawPage]

    def fills(self, sheet):
        cells = block(self.sheet(sheet), *self.used(sheet))
        return [
            [row, column, f"{alike.CellBackColor:06X}"]
            for alike in cells.getUniqueCellFormatRanges()
            if alike.CellBackColor >= 0
            for row, column in positions(alike.RangeAddresses, 0, 0)
        ]

    def tab_colour(self, sheet):
        colour = self.sheet(sheet).TabColor
        return f"{colour:06X}" if colour >= 0 else ""

    def copy_in(self, source, sheet, position):
        self.calc.Sheets.importSheet(documents[source].calc, sheet, position)

    def rename(self, sheet, name):
        self.sheet(sheet).Name = name

    def delete(self, sheet):
        self.calc.Sheets.removeByName(sheet)

    def macros(self):
        libraries = self.calc.BasicLibraries
        found = (libraries.getByName(name) for name in libraries.ElementNames)
        return {name: each.getByName(name) for each in found for name in each.ElementNames}

    def save(self, url):
        self.calc.storeToURL(url, options(FilterName="Calc MS Excel 2007 XML"))

    def close(self):
        self.calc.close(True)


def answer(number, method, *args):
    if method == "load":
        documents.append(Document(*args))
        return len(documents) - 1
    return getattr(documents[number], method)(*args)


if __name__ == "__main__":
    desktop = connect(sys.argv[1])
    for line in sys.stdin:
        try:
            reply = {"result": answer(*json.loads(line))}
        except Exception as error:
            reply = {"error": repr(error)}
        print(json.dumps(reply), flush=True)
    desktop.terminate()
