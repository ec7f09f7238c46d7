/* Files that a GPU takes, though each resembles one that it cannot, or means something else in C++. */
#ifndef EK_TESTS_FRONTEND_ACCEPTED_H
#define EK_TESTS_FRONTEND_ACCEPTED_H

#include "sample.h"

#define PAIR "typedef struct pair { double a, b; } pair;\n"

// clang-format off
static const char *const accepted[] = {
    /* Names that C++ or CUDA has taken. */
    REGION("typedef struct { int this; } float3;\n" FUNCTION(
        "int new = 1, class = new, threadIdx = 2, \xCE\xB1 = 3; float3 s = {class}; return s.this + threadIdx + \xCE\xB1;")),
    REGION(FUNCTION("\n#if EK_ON_DEVICE\ni += (int)::__popc(i) + threadIdx.x;\n#endif\nreturn i;")),

    /* C that is not C++. */
    REGION(PAIR "#define AT(x) (pair){x, 0}\nstatic double first(const pair *p, const double a[static 2]) { return p->a + *a; }\n"
           FUNCTION("register const int *p = (int[]){1, 2}; return first(&AT(i), (double[2]){1, 2}) + p[1];")),
    REGION(PAIR FUNCTION("int a[3] = {[1] = 2}; struct { pair low; int n; } b = {.n = 1, .low.b = 2}; return a[i] + b.low.b;")),
    REGION(FUNCTION("void *p = &i; int *q = p; enum e { A } x = *q; x++; return x;")),
    REGION("static double trace(int n, double a[n][n]) { return a[n - 1][n - 1]; }\n" FUNCTION(
        "double a[i][i]; a[i - 1][i - 1] = 1; return trace(i, a);")),
    REGION("#define ABS(x) _Generic(x, int: abs, default: fabs)(x)\n" FUNCTION(
        "double _Complex z = i; z *= z; return ABS(i) + ({ int n = i; n + 1; }) + __real__ z;")),

    /* Static storage that cannot change, and hazards that no kernel reaches. */
    REGION("static const double t[] = {1}, u = 2;\nconst char *const s = \"\";\ndouble const static c = 1;\n" FUNCTION(
        "const static int d = 2; return t[i] + u + *s + c + d;")),
    REGION("static double g(double x) { return x; }\nstatic double (*const table[])(double) = {g, sqrt};\n" FUNCTION(
        "struct s *p = 0; return table[i](2) + !p;")),
    REGION("#define CONST static const\n#define FN static inline double\nCONST int n = 1;\nFN g(void) { return n; }\n"
           "#define BOX(n) typedef struct box##n { int i; } box##n; static box##n get##n(void) { return (box##n){n}; }\nBOX(8)\n"
           "static __attribute__((unused)) ek_view(double, 1) row(void) { return (ek_view(double, 1)){0}; }\n"
           FUNCTION("return g() + get8().i + !row().data;")),
    REGION("static long double unused(void) { static int n; return rand() + n; }\nint count;\n" FUNCTION(
        "return 0xEL + 10L + sizeof count;")),
    REGION("#if EK_ON_DEVICE\nstatic __shared__ int tile[8];\n#endif\n" FUNCTION("return tile[i];")),
    REGION("EK_GLOBAL(double, dt);\n" FUNCTION("struct { double dt; } s; s.dt = dt; { double dt = 1; dt *= 2; } return s.dt;")),

    /* Conditions that the device can decide. */
    REGION("#if !EK_ON_DEVICE\nstatic long double n;\n#ifdef ANY\n#endif\n#else\nenum { n };\n#endif\n"
           "#ifndef M_PI\n#define M_PI 3.14\n#endif\n#if 0\nit's { not C\n#endif\nEK_IMPORT(FAST)\n" FUNCTION(
        "\n#if !EK_ON_DEVICE && defined(ANY)\ni++;\n#endif\n#ifdef EK_CHECK\ni++;\n#endif\n#ifndef NDEBUG\ni++;\n#endif\n"
        "#if FAST\ni++;\n#endif\nreturn n + M_PI;")),

    /* Conditions that it cannot, around nothing that the kernel uses. */
    REGION("#ifdef FAST\n#endif\n#ifndef N\n#define N 8\n#endif\n#if LEVEL > 2\nstatic int g(void) { return N; }\n#endif\n"
           "static void other(void) {\n#ifdef VERBOSE\nputs(\"\");\n#endif\n}\n"
           "#ifdef _WIN32\n#include <windows.h>\n#error no\n#endif\n" FUNCTION("return i;")),

    /* Macros outside the regions that do not apply. */
    "#define min(a, b) a\n#define T int\n#define G 1\n#undef G\n" REGION(
        "#define ID(T) T\n" FUNCTION("int min = ID(1), G = 2; return min + G;")),
    "EK_KERNELS_BEGIN EK_KERNELS_END EK_KERNELS_BEGIN " KERNEL("") " EK_KERNELS_END",
};
// clang-format on

#endif
