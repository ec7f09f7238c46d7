"""The hydro application, against the same scheme in NumPy and the published shock tube. Runs on every back end."""

import unittest

from programs import ProgramTest, np

GAMMA = 1.4


def primitives(q):
    u, v = q[1] / q[0], q[2] / q[0]
    return np.array([q[0], u, v, (GAMMA - 1) * (q[3] - q[0] * (u * u + v * v) / 2)])


def amounts_and_fluxes(w):
    density, u, v, pressure = w
    q = np.array([density, density * u, density * v, pressure / (GAMMA - 1) + density * (u * u + v * v) / 2])
    return q, u * q + np.array([0 * u, pressure, 0 * u, pressure * u])


def sound(w):
    return np.sqrt(GAMMA * w[3] / w[0])


def net_flux_along_rows(w):
    w = np.pad(w, ((0, 0), (0, 0), (2, 2)), "symmetric")
    w[1][:, [0, 1, -2, -1]] *= -1
    back, ahead = np.diff(w)[..., :-1], np.diff(w)[..., 1:]
    slope = (back * ahead > 0) * np.sign(back) * np.min(np.abs([2 * back, 2 * ahead, (back + ahead) / 2]), axis=0)
    left, right = (w[..., 1:-1] + slope / 2)[..., :-1], (w[..., 1:-1] - slope / 2)[..., 1:]
    slow = np.minimum(left[1] - sound(left), right[1] - sound(right)).clip(max=0)
    fast = np.maximum(left[1] + sound(left), right[1] + sound(right)).clip(min=0)
    (q_left, f_left), (q_right, f_right) = amounts_and_fluxes(left), amounts_and_fluxes(right)
    return -np.diff((fast * f_left - slow * f_right + slow * fast * (q_right - q_left)) / (fast - slow))


def net_flux(q):
    def turned(a):
        return a[[0, 2, 1, 3]].transpose(0, 2, 1)

    return net_flux_along_rows(primitives(q)) + turned(net_flux_along_rows(turned(primitives(q))))


def exact_density(speed):
    """The waves' speeds and the plateaus are those that textbooks give for Sod's problem."""
    fan = np.abs(5 / 6 - speed / 6 / np.sqrt(GAMMA)) ** 5
    return np.select([speed < edge for edge in (-1.18322, -0.07027, 0.92745, 1.75216)], [1, fan, 0.42632, 0.26557], 0.125)


def simulate(size, most_steps):
    y, x = (np.indices((size, size)) + 0.5) / size - 0.5
    along, thin = 0.8 * x + 0.6 * y, (0.5 + (0.8 * x + 0.6 * y) * size).clip(0, 1)
    q, time, steps = np.array([1 - 0.875 * thin, 0 * x, 0 * x, 2.5 - 2.25 * thin]), 0, 0
    while steps < most_steps and time < 0.15:
        w = primitives(q)
        dt = min(0.15 - time, 0.8 / size / np.max(np.abs(w[1]) + np.abs(w[2]) + 2 * sound(w)))
        q = q + dt * size * net_flux(q + dt / 2 * size * net_flux(q))
        time, steps = time + dt, steps + 1
    error = np.abs(q[0] - exact_density(along / time))[np.abs(0.8 * y - 0.6 * x) < 0.15].sum() / (0.3 * size)
    return steps, time, error


class Hydro(ProgramTest):
    program = "hydro"

    def test_steps_as_numpy_does(self):
        for size, most_steps in (37, 1000), (71, 5):
            run = self.run_program(f"--size {size} --steps {most_steps}")
            steps, time, error = simulate(size, most_steps)
            self.assertEqual(self.figure(run, "steps"), steps)
            np.testing.assert_allclose(self.figure(run, "time"), time, rtol=1e-8)
            np.testing.assert_allclose(self.figure(run, "error"), error, rtol=2e-4)  # the textbooks' five decimals
            self.assertLess(self.figure(run, "drift"), 1e-14)
            self.assertRegex(run.stdout, r"\(correct\)\nseconds +[0-9.]+\n$")

    def test_fusing_changes_nothing(self):
        self.assert_fusing_changes_nothing("--size 150 --steps 6 --runs 1")

    def test_command_line(self):
        self.assertRegex(self.run_program("--help").stdout, r"--size .* \(default: 256\)")
        self.assert_refused("--size 15", '--size takes a whole number from 16 to 30000, not "15"')


if __name__ == "__main__":
    unittest.main()
