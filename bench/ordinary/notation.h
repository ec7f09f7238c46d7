/* How the kernels are written, once for every side.
 *
 *   FOR(scale, (i, j), (0, n, 0, m), ROW_MAJOR, OUT(double, b, (n, m)), IN(double, a, (n, m), uniform(-1, 1)),
 *       VALUE(double, factor, 0.5)) {
 *     AT(b, i, j) = factor * AT(a, i, j);
 *   }
 *
 * After the name come one to three indices, the half-open range of each, the arrays' layout and the parameters. An
 * array has its extents and the recipe for its data. `n` and `m` are the problem's sizes: they are `int`, the body sees
 * them too, and no side knows them until it runs. SUM is like FOR, and its body adds to `*total`.
 *
 * An index has whichever integer type suits the side. INT_FOR makes it `int`, for a body that computes flat subscripts.
 *
 * A side defines FOR, INT_FOR, SUM, AT and ATOMIC_ADD in its own idiom, and then includes the kernels. */
#pragma once

#define IN(T, name, extents, recipe) (ARRAY, in, T, name, extents, recipe)
#define OUT(T, name, extents) (ARRAY, out, T, name, extents, uniform(-9, -8))
#define INOUT(T, name, extents, recipe) (ARRAY, inout, T, name, extents, recipe)
#define SHARED(T, name, extents) (ARRAY, shared, T, name, extents, uniform(0, 4)) /* the target of ATOMIC_ADD */
#define VALUE(T, name, value) (VALUE, in, T, name, (), value)

#define CONST_in const
#define CONST_out
#define CONST_inout
#define CONST_shared

#define UNWRAP(...) __VA_ARGS__
#define CALL(macro, ...) macro(__VA_ARGS__)
#define JOIN(a, b) JOIN_NOW(a, b)
#define JOIN_NOW(a, b) a##b
#define COUNT(...) NINTH(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, ~)
#define NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth

/* Pads a list of up to three with `second` and `third`. */
#define THREE(list, second, third) THREE_OF(UNWRAP list, second, third, ~)
#define THREE_OF(...) FIRST_THREE(__VA_ARGS__)
#define FIRST_THREE(a, b, c, ...) a, b, c

/* For each parameter, expands aspect_ARRAY or aspect_VALUE with (access, T, name, extents, recipe or value). */
#define EACH(aspect, ...) JOIN(EACH_, COUNT(__VA_ARGS__))(aspect, __VA_ARGS__)
#define EACH_1(aspect, p) APPLY(aspect, UNWRAP p)
#define EACH_2(aspect, p, ...) EACH_1(aspect, p) EACH_1(aspect, __VA_ARGS__)
#define EACH_3(aspect, p, ...) EACH_1(aspect, p) EACH_2(aspect, __VA_ARGS__)
#define EACH_4(aspect, p, ...) EACH_1(aspect, p) EACH_3(aspect, __VA_ARGS__)
#define EACH_5(aspect, p, ...) EACH_1(aspect, p) EACH_4(aspect, __VA_ARGS__)
#define EACH_6(aspect, p, ...) EACH_1(aspect, p) EACH_5(aspect, __VA_ARGS__)
#define EACH_7(aspect, p, ...) EACH_1(aspect, p) EACH_6(aspect, __VA_ARGS__)
#define EACH_8(aspect, p, ...) EACH_1(aspect, p) EACH_7(aspect, __VA_ARGS__)
#define APPLY(...) APPLY_FORM(__VA_ARGS__)
#define APPLY_FORM(aspect, form, ...) aspect##_##form(__VA_ARGS__)

/* The first parameters of a body that is a plain function: always three indices, the sizes and the sum. */
#define UNUSED __attribute__((unused))
#define BODY_HEAD(I, indices) BODY_HEAD_OF(I, THREE(indices, second_index, third_index))
#define BODY_HEAD_OF(...) BODY_PARAMETERS(__VA_ARGS__)
#define BODY_PARAMETERS(I, i, j, k) I i, UNUSED I j, UNUSED I k, UNUSED int n, UNUSED int m, UNUSED double *total
