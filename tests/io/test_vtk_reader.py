"""VTK's own readers open what Einkorn saves, and find each value at its place. Runs on every back end."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

try:
    import numpy as np
    from vtkmodules import vtkIOXML
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
except ImportError:
    print("NumPy or VTK's Python modules are not installed")
    sys.exit(77)

PROGRAM = Path(os.environ["EK_BUILD_DIR"], "tests", "test_vtk")
TYPES = "b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split()
READERS = {".vti": "ImageData", ".vtp": "PolyData", ".vtu": "UnstructuredGrid"}


def samples():
    rng = np.random.default_rng(1)
    triangles = np.array([rng.permutation(9)[:3] for _ in range(7)])
    typed = {code: rng.uniform(-99 * (code[0] != "u"), 99, 6).astype(code) for code in TYPES}
    for code in "c8", "c16":
        typed[code] *= 1 + 2j
    typed["b1"][::2] = False
    return {"pressure": rng.normal(size=(5, 4, 3)), "velocity": np.asfortranarray(rng.normal(size=(5, 4, 3, 3))),
            "material": rng.integers(-9, 9, (4, 3, 2)), "line": rng.normal(size=6), "nodes": rng.normal(size=(9, 2)),
            "triangles": triangles, "triangles_from_one": (triangles + 1).astype("u1"),
            "stress": np.asfortranarray(rng.normal(size=(7, 2, 3))), **typed}


def values(data, name):
    return np.array(memoryview(data.GetAbstractArray(name)))


def corners(mesh):
    cells = (mesh.GetCell(c) for c in range(mesh.GetNumberOfCells()))
    return [[cell.GetPointId(k) for k in range(cell.GetNumberOfPoints())] for cell in cells]


class Reader(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(cls.folder.cleanup)
        cls.given = samples()
        for name, array in cls.given.items():
            np.save(Path(cls.folder.name, name), array)
        subprocess.run([PROGRAM.resolve(), "--child", "write_samples"], cwd=cls.folder.name, check=True)

    def read(self, name):
        complaints = vtkStringOutputWindow()
        vtkOutputWindow.SetInstance(complaints)
        reader = getattr(vtkIOXML, f"vtkXML{READERS[Path(name).suffix]}Reader")()
        reader.SetFileName(str(Path(self.folder.name, name)))
        reader.Update()
        self.assertEqual(complaints.GetOutput(), "")
        return reader.GetOutput()

    def test_an_image_has_its_first_index_along_x(self):
        image = self.read("box.vti")
        self.assertEqual((image.GetOrigin(), image.GetSpacing()), ((0.1, -2, 3), (0.5, 1 / 3, 2)))
        self.assertEqual(image.GetDimensions(), (5, 4, 3))
        on_points = image.GetPointData()
        name = "p <&\"'> \N{GREEK SMALL LETTER RHO}"
        self.assertEqual((on_points.GetScalars().GetName(), on_points.GetVectors().GetName()), (name, "velocity"))
        points = [image.ComputePointId(index) for index in np.ndindex(5, 4, 3)]
        cells = [image.ComputeCellId(index) for index in np.ndindex(4, 3, 2)]
        np.testing.assert_array_equal(values(on_points, name)[points], self.given["pressure"].ravel())
        np.testing.assert_array_equal(values(on_points, "velocity")[points],
                                      self.given["velocity"].astype("f4").reshape(-1, 3))
        np.testing.assert_array_equal(values(image.GetCellData(), "material")[cells], self.given["material"].ravel())

    def test_a_slice_keeps_its_lower_bounds(self):
        image = self.read("plane.vti")
        self.assertEqual(image.GetBounds(), (-4, -1, 7, 10, 0, 0))
        cells = [image.ComputeCellId((i - 4, j + 7, 0)) for i, j in np.ndindex(3, 3)]
        np.testing.assert_array_equal(values(image.GetCellData(), "plane")[cells], self.given["pressure"][::2, 1].ravel())

    def test_points_carry_every_type(self):
        cloud = self.read("types.vtp")
        self.assertEqual([cloud.GetPoint(p) for p in range(6)], [(x, 0, 0) for x in self.given["line"]])
        self.assertEqual(corners(cloud), [[p] for p in range(6)])
        for code in TYPES:
            given = self.given[code]
            want = given.view(given.real.dtype).reshape(6, 2) if code[0] == "c" else given
            got = values(cloud.GetPointData(), code)
            self.assertEqual(got.dtype, np.dtype({"b1": "u1", "f2": "f4"}.get(code, want.dtype)))
            np.testing.assert_array_equal(got, want)

    def test_a_mesh_has_its_cells_and_tensors(self):
        mesh, nodes = self.read("mesh.vtu"), self.given["nodes"].astype("f4")
        self.assertEqual([mesh.GetPoint(p) for p in range(9)], [(x, y, 0) for x, y in nodes])
        self.assertEqual({mesh.GetCell(c).GetClassName() for c in range(7)}, {"vtkTriangle"})
        self.assertEqual(corners(mesh), self.given["triangles"].tolist())
        self.assertEqual(corners(self.read("fortran.vtu")), self.given["triangles"].tolist())
        np.testing.assert_array_equal(values(mesh.GetCellData(), "stress"), self.given["stress"].reshape(7, 6))
        np.testing.assert_array_equal(values(mesh.GetPointData(), "x"), nodes)
        self.assertEqual(self.read("no cells.vtu").GetNumberOfCells(), 0)

    def test_a_collection_leads_to_its_files(self):
        entries = ElementTree.parse(Path(self.folder.name, "run.pvd")).findall("Collection/DataSet")
        found = [(float(entry.get("timestep")), entry.get("part"), self.read(entry.get("file")).GetNumberOfPoints())
                 for entry in entries]
        self.assertEqual(found, [(0.1, "0", 60), (1 / 3, "0", 9), (1 / 3, "1", 0)])


if __name__ == "__main__":
    unittest.main()
