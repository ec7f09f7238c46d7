/* The numbers behind math.h, each for float and then for double. scripts/math_constants.py writes this file. */
#ifndef EK_KERNEL_MATH_CONSTANTS_H
#define EK_KERNEL_MATH_CONSTANTS_H
/* clang-format off */

/* X + X_LO is X to twice the precision. X_HI and HALF_PI_MIDDLE are short, so their multiples are exact. */
#define EK_LN2_HI_ EK_PICK_(0x1.62e4p-1F, 0x1.62e42fefa38p-1)
#define EK_LN2_LO_ EK_PICK_(0x1.7f7d1cp-20F, 0x1.ef35793c7673p-45)
#define EK_LOG10_2_HI_ EK_PICK_(0x1.344p-2F, 0x1.34413509f78p-2)
#define EK_LOG10_2_LO_ EK_PICK_(0x1.3509f8p-18F, 0x1.fef311f12b358p-46)
#define EK_LOG2_E_ EK_PICK_(0x1.715476p0F, 0x1.71547652b82fep0)
#define EK_LOG2_E_LO_ EK_PICK_(0x1.4ae0cp-26F, 0x1.777d0ffda0d24p-56)
#define EK_LOG10_E_ EK_PICK_(0x1.bcb7b2p-2F, 0x1.bcb7b1526e50ep-2)
#define EK_LOG10_E_LO_ EK_PICK_(-0x1.5b235ep-27F, 0x1.95355baaafad3p-57)
#define EK_TWO_THIRDS_ EK_PICK_(0x1.555556p-1F, 0x1.5555555555555p-1)
#define EK_TWO_THIRDS_LO_ EK_PICK_(-0x1.555556p-26F, 0x1.5555555555555p-55)
#define EK_HALF_PI_ EK_PICK_(0x1.921fb6p0F, 0x1.921fb54442d18p0)
#define EK_HALF_PI_LO_ EK_PICK_(-0x1.777a5cp-25F, 0x1.1a62633145c07p-54)
#define EK_HALF_PI_MIDDLE_ EK_PICK_(-0x1.777ap-25F, 0x1.1a626331p-54)
#define EK_HALF_PI_LAST_ EK_PICK_(-0x1.73dcb4p-43F, 0x1.1701b839a252p-88)
#define EK_TWO_OVER_PI_ EK_PICK_(0x1.45f306p-1F, 0x1.45f306dc9c883p-1)
#define EK_ROOT_HALF_ EK_PICK_(0x1.6a09e6p-1F, 0x1.6a09ep-1)
#define EK_CBRT_ODD_ EK_PICK_(-0x1.dd68eap-3F, -0x1.dd68e9bbaedb3p-3)
#define EK_CBRT_EVEN_ EK_PICK_(0x1.b74498p-6F, 0x1.b744985853524p-6)

/* a + x (b + x (c + ...)) */
#define EK_HORNER3_(x, a, b, c) EK_FMA_(EK_FMA_(c, x, b), x, a)
#define EK_HORNER4_(x, a, b, c, d) EK_FMA_(EK_FMA_(EK_FMA_(d, x, c), x, b), x, a)
#define EK_HORNER5_(x, a, b, c, d, e) EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(e, x, d), x, c), x, b), x, a)
#define EK_HORNER6_(x, a, b, c, d, e, f) EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(f, x, e), x, d), x, c), x, b), x, a)
#define EK_HORNER7_(x, a, b, c, d, e, f, g) EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(g, x, f), x, e), x, d), x, \
  c), x, b), x, a)
#define EK_HORNER8_(x, a, b, c, d, e, f, g, h) EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(h, x, g), x, \
  f), x, e), x, d), x, c), x, b), x, a)
#define EK_HORNER9_(x, a, b, c, d, e, f, g, h, i) EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(i, \
  x, h), x, g), x, f), x, e), x, d), x, c), x, b), x, a)
#define EK_HORNER10_(x, a, b, c, d, e, f, g, h, i, j) \
  EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(j, x, i), x, h), x, g), x, f), x, e), x, d), \
  x, c), x, b), x, a)
#define EK_HORNER11_(x, a, b, c, d, e, f, g, h, i, j, k) \
  EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(EK_FMA_(k, x, j), x, i), x, h), x, g), x, \
  f), x, e), x, d), x, c), x, b), x, a)

/* (e^x - 1 - x) / x^2 */
#define EK_EXP_POLYNOMIAL_(x) EK_PICK_(EK_HORNER5_(x, 0x1.fffffcp-2F, 0x1.555492p-3F, 0x1.5558aap-5F, 0x1.123988p-7F, \
  0x1.6a5414p-10F), EK_HORNER3_(x, 0x1.000000000000ap-1, EK_HORNER5_((x) * (x), 0x1.55555555555p-3, \
  0x1.111111112638p-7, 0x1.a01a01327cecdp-13, 0x1.71df13473fb61p-19, 0x1.ad9bdb32ffdf1p-26), EK_HORNER4_((x) * (x), \
  0x1.55555555506a5p-5, 0x1.6c16c1847e85cp-10, 0x1.a01999469339fp-16, 0x1.28ae16010abb9p-22)))

/* The same, for a small relative error in e^x - 1 */
#define EK_EXPM1_POLYNOMIAL_(x) EK_PICK_(EK_HORNER6_(x, 0x1p-1F, 0x1.555554p-3F, 0x1.5554fp-5F, 0x1.111302p-7F, \
  0x1.6d4372p-10F, 0x1.9e156p-13F), EK_HORNER3_(x, 0x1p-1, EK_HORNER5_((x) * (x), 0x1.5555555555559p-3, \
  0x1.111111110f654p-7, 0x1.a01a01b003fe8p-13, 0x1.71ddf80de5fe4p-19, 0x1.af5f2f47d0b9bp-26), EK_HORNER5_((x) * (x), \
  0x1.555555555554dp-5, 0x1.6c16c16c1ab05p-10, 0x1.a01a018e0b4p-16, 0x1.27e5134470e07p-22, 0x1.1f1a22d56ad5ep-29)))

/* (2^x - 1) / x */
#define EK_EXP2_POLYNOMIAL_(x) EK_PICK_(EK_HORNER6_(x, 0x1.62e43p-1F, 0x1.ebfbd6p-3F, 0x1.c6af76p-5F, 0x1.3b3208p-7F, \
  0x1.5f0b86p-10F, 0x1.3eb4ccp-13F), EK_HORNER3_(x, 0x1.62e42fefa39efp-1, EK_HORNER5_((x) * (x), 0x1.ebfbdff82c5a4p-3, \
  0x1.3b2ab6fba01b2p-7, 0x1.4309130ebe981p-13, 0x1.62bfc7d7dee4ep-20, 0x1.e61af3c2bd8e1p-28), EK_HORNER5_((x) * (x), \
  0x1.c6b08d704a127p-5, 0x1.5d87fe78a0012p-10, 0x1.ffcbfc5e693fap-17, 0x1.b525354c54d7ep-24, 0x1.e9558cbf9b24ep-32)))

/* (log(1 + x) - x) / x^2, for float alone */
#define EK_LOG1P_POLYNOMIAL_(x) EK_HORNER9_(x, -0x1.fffff8p-2F, 0x1.55555p-2F, -0x1.000432p-2F, 0x1.99a412p-3F, \
  -0x1.5425b6p-3F, 0x1.226ee6p-3F, -0x1.0f417p-3F, 0x1.085a66p-3F, -0x1.382b76p-4F)

/* 2 (atanh s - s) / s^3 at x = s^2, for double alone */
#define EK_ATANH_POLYNOMIAL_(x) EK_HORNER3_(x, 0x1.5555555555592p-1, EK_HORNER3_((x) * (x), 0x1.999999997ff1ap-2, \
  0x1.c71c5213dab25p-3, 0x1.39a1e355b6e9fp-3), EK_HORNER3_((x) * (x), 0x1.24924941e18e3p-2, 0x1.74663d14d801ap-3, \
  0x1.2f03ff46884fbp-3))

/* 2 (atanh s - s - s^3 / 3) / s^5 at x = s^2 */
#define EK_POW_POLYNOMIAL_(x) EK_PICK_(EK_HORNER3_(x, 0x1.999ap-2F, 0x1.24528p-2F, 0x1.dfa10ep-3F), EK_HORNER3_(x, \
  0x1.9999999999b3p-2, EK_HORNER3_((x) * (x), 0x1.2492492457d62p-2, 0x1.745ce9e331c8p-3, 0x1.0f7fe7947b36dp-3), \
  EK_HORNER3_((x) * (x), 0x1.c71c722d665e1p-3, 0x1.3b1eec1a0960dp-3, 0x1.0e42c4dc01035p-3)))

/* (sin r - r) / r^3 at x = r^2 */
#define EK_SIN_POLYNOMIAL_(x) EK_PICK_(EK_HORNER3_(x, -0x1.555546p-3F, 0x1.110778p-7F, -0x1.9953f8p-13F), \
  EK_HORNER6_(x, -0x1.5555555555548p-3, 0x1.111111110f75bp-7, -0x1.a01a019bf1c17p-13, 0x1.71de355e9e99cp-19, \
  -0x1.ae5e541761f18p-26, 0x1.5d8e188e8b87fp-33))
#define EK_SIN_DOUBLE_TERMS_ -0x1.5555555555548p-3, 0x1.111111110f75bp-7, -0x1.a01a019bf1c17p-13, \
  0x1.71de355e9e99cp-19, -0x1.ae5e541761f18p-26, 0x1.5d8e188e8b87fp-33

/* (cos r - 1 + r^2 / 2) / r^4 at x = r^2 */
#define EK_COS_POLYNOMIAL_(x) EK_PICK_(EK_HORNER3_(x, 0x1.55554ap-5F, -0x1.6c0c2ap-10F, 0x1.99e90cp-16F), \
  EK_HORNER6_(x, 0x1.555555555554bp-5, -0x1.6c16c16c15018p-10, 0x1.a01a019c8f843p-16, -0x1.27e4f7f1d33bfp-22, \
  0x1.1ee9dbf4c7f5bp-29, -0x1.8fa6933c5260fp-37))
#define EK_COS_DOUBLE_TERMS_ 0x1.555555555554bp-5, -0x1.6c16c16c15018p-10, 0x1.a01a019c8f843p-16, \
  -0x1.27e4f7f1d33bfp-22, 0x1.1ee9dbf4c7f5bp-29, -0x1.8fa6933c5260fp-37

/* (atan q - q) / q^3 at x = q^2 */
#define EK_ATAN_POLYNOMIAL_(x) EK_PICK_(EK_HORNER8_(x, -0x1.5554dcp-2F, 0x1.9978ecp-3F, -0x1.230a98p-3F, \
  0x1.b4defep-4F, -0x1.3551f4p-4F, 0x1.61f27p-5F, -0x1.0c1de8p-6F, 0x1.7eb5b4p-9F), EK_HORNER5_(x, \
  -0x1.5555555555525p-2, 0x1.99999999954cp-3, -0x1.249249237c8cap-3, EK_HORNER9_((x) * (x), 0x1.c71c717f42da6p-4, \
  0x1.3b13663f8a2bp-4, 0x1.e1bb88f1b0c35p-5, 0x1.82d94981bb0fdp-5, 0x1.2c26bd04d3e7p-5, 0x1.682100259cc14p-6, \
  0x1.d772d7dc076e5p-8, 0x1.b398cf07c927cp-11, 0x1.bb6a4d08c5a6cp-17), EK_HORNER8_((x) * (x), -0x1.745d11a5de8d9p-4, \
  -0x1.110e4e7e2cbf7p-4, -0x1.ae5df7378e869p-5, -0x1.59a01a06f51abp-5, -0x1.e9e2b7a4f60cfp-6, -0x1.c75ce58f1d8c4p-7, \
  -0x1.79f2d1d81613fp-9, -0x1.3ee2f44610ed8p-13)))

/* (asin s - s) / s^3 at x = s^2 */
#define EK_ASIN_POLYNOMIAL_(x) EK_PICK_(EK_HORNER5_(x, 0x1.5555c8p-3F, 0x1.330206p-4F, 0x1.747b72p-5F, 0x1.8c415ap-6F, \
  0x1.5959aap-5F), EK_HORNER3_(x, 0x1.555555555539p-3, EK_HORNER6_((x) * (x), 0x1.333333336e7fp-4, \
  0x1.f1c72c3840962p-6, 0x1.1c6be075ee573p-6, 0x1.8ec25b411fdc4p-7, 0x1.3ff0e73f314cbp-6, 0x1.056b6bbc1235fp-5), \
  EK_HORNER5_((x) * (x), 0x1.6db6db427c348p-5, 0x1.6e89f45346ac7p-6, 0x1.c6fdd9de8e24cp-7, 0x1.abd4da40e0113p-8, \
  -0x1.09cd46f994486p-6)))

/* -log(erfc x) / x - 1 */
#define EK_ERF_POLYNOMIAL_(x) EK_PICK_(EK_HORNER9_(x, 0x1.06eba8p-3F, 0x1.45f2fep-1F, 0x1.a4f96ep-4F, -0x1.39c1e2p-6F, \
  -0x1.5a383p-13F, 0x1.b621f6p-10F, -0x1.4cf23ep-11F, 0x1.efe096p-14F, -0x1.38ae4ep-17F), EK_HORNER5_(x, \
  0x1.06eba8214db68p-3, 0x1.45f306dc9c8cfp-1, 0x1.a4f4e2a1aa737p-4, EK_HORNER11_((x) * (x), -0x1.39668590c0b05p-6, \
  0x1.bca69119d4bd1p-10, 0x1.b2986aaac45d4p-16, -0x1.f03cbcd74139cp-16, 0x1.a40a932b480a2p-19, 0x1.3151fab24347ep-21, \
  -0x1.1c3c55a20ef83p-24, -0x1.739466b427845p-27, -0x1.9f00ed7b3df34p-32, -0x1.db50ab1f54cfbp-39, \
  -0x1.03eb9fba59b7fp-48), EK_HORNER10_((x) * (x), -0x1.b6b6a0cdd2ce8p-13, -0x1.3566353e87433p-11, \
  0x1.0e346bafcb042p-14, 0x1.a9db791541032p-19, -0x1.110a96532a91p-19, -0x1.6eac3925ee512p-27, 0x1.2a638dffdfaadp-25, \
  0x1.459c144751fb7p-29, 0x1.7bcd0da574b33p-35, 0x1.6d174001b2824p-43)))

/* (1 + 2 a) e^(a^2) erfc a - 1 at x = (a - 4) / (a + 4) */
#define EK_ERFC_POLYNOMIAL_(x) EK_PICK_(EK_HORNER11_(x, 0x1.dd2c8ep-3F, -0x1.1df1a4p-3F, 0x1.f7e1ep-7F, \
  0x1.16e852p-4F, -0x1.9da87ap-4F, 0x1.805282p-4F, -0x1.10e16p-4F, 0x1.2a32c4p-5F, -0x1.059c74p-6F, 0x1.c7d17p-8F, \
  0x1.c4d01ep-11F), EK_HORNER5_(x, 0x1.dd2c8b74febf6p-3, -0x1.1df1ad154a29cp-3, 0x1.f7f5df66fd9c7p-7, EK_HORNER10_((x) \
  * (x), 0x1.16ecefcfa604ep-4, 0x1.7fee004df6797p-4, 0x1.3079edfa038efp-5, 0x1.49c6718df2ce4p-8, \
  -0x1.a1de80b21709bp-13, -0x1.996a3a6ed2bb9p-16, 0x1.7fb24431aec15p-18, -0x1.c00f4b3ccccaep-21, \
  0x1.ed389a49c5833p-24, -0x1.cf3f6aed8e2aep-27), EK_HORNER10_((x) * (x), -0x1.9ddb23c3e95dp-4, -0x1.0fb06dfe4d56bp-4, \
  -0x1.0962388209593p-6, -0x1.8d4a9ee64b9dbp-11, 0x1.3be0c55291b4p-13, -0x1.78a6bd1ca8572p-17, 0x1.43f9dd1c8293cp-22, \
  0x1.0c74a18ec9f29p-24, -0x1.0a8cadd755affp-27, -0x1.e1836db92b81p-30)))

/* A first guess at x^(-1/3) */
#define EK_CBRT_POLYNOMIAL_(x) EK_PICK_(EK_HORNER6_(x, 0x1.ffc654p0F, -0x1.3e2a38p1F, 0x1.655666p1F, -0x1.e5cb0cp0F, \
  0x1.66a74ep-1F, -0x1.ba70a8p-4F), EK_HORNER6_(x, 0x1.ffc65337f186bp0, -0x1.3e2a35a5c1757p1, 0x1.6556614b073eep1, \
  -0x1.e5cb032df1a74p0, 0x1.66a744d594c23p-1, -0x1.ba70954449d93p-4))

/* Two columns of 16 rows. Row k sums to 2 / pi, less what gives whole turns for a multiple of 2^(8 k - 22). */
#define EK_FLOAT_QUADRANTS_ 0x1.45f306dc9c883p-1, 0x1.45f306dc9c883p-1, 0x1.45f306dc9c883p-1, -0x1.7419f246c6efbp-2, \
  -0x1.9f246c6efab58p-14, -0x1.f246c6efab581p-18, 0x1.b9391054a7f0ap-26, 0x1.391054a7f09d6p-34, 0x1.1054a7f09d5f4p-42, \
  0x1.529fc2757d1f5p-52, 0x1.4fe13abe8fa9ap-59, -0x1.ec54170565912p-71, 0x1.3abe8fa9a6eep-75, 0x1.5f47d4d377037p-82, \
  -0x1.70565911f924fp-91, -0x1.596447e493ad5p-101, -0x1.6b01ec5417056p-55, -0x1.6b01ec5417056p-55, \
  -0x1.6b01ec5417056p-55, 0x1.29fc2757d1f53p-56, -0x1.ec54170565912p-71, 0x1.3abe8fa9a6eep-75, -0x1.505c1596447e5p-81, \
  -0x1.70565911f924fp-91, 0x1.f534ddc0db629p-96, 0x1.a6ee06db14acdp-107, 0x1.bb81b6c52b328p-113, \
  0x1.b6c52b3278872p-129, 0x1.b6c52b3278872p-129, -0x1.3ad4cd8778df8p-137, 0x1.2b3278872084p-145, \
  0x1.93c439041fe51p-156

/* Four columns of 64 rows. Row k sums to 2^(16 k - 51) radians in quadrants, less whole turns. The first three
 * columns are multiples of 2^-48, 2^-96 and 2^-144. */
#define EK_DOUBLE_QUADRANTS_ 0x0p0, 0x1.45fp-36, 0x1.45f306ep-20, 0x1.45f306dc9c9p-4, -0x1.9f246c6efab6p-1, \
  0x1.c9c882a53f85p0, 0x1.054a7f09d5f4p-1, 0x1.3f84eafa3ea7p0, 0x1.d5f47d4d377p-1, -0x1.c1596447e494p0, \
  -0x1.6447e493ad4dp0, 0x1.b6c52b32788p-4, 0x1.4acc9e21c82p-2, -0x1.b0ef1bef806cp-1, 0x1.c820ff28b1d4p-2, \
  0x1.fe5163abdeb8p-3, -0x1.d38a84288754p0, 0x1.7bd778ac36e5p0, -0x1.0ea79236e472p-1, 0x1.b7246e3a425p-3, \
  0x1.1b8e909374b8p-1, -0x1.6f6c8b47fe6ep-1, 0x1.ba5c00c925ddp0, 0x1.924bba8274p-9, 0x1.25dd413a3244p0, \
  0x1.413a32439fc4p0, -0x1.cdbc603c429cp0, -0x1.80f10a71a76cp-2, -0x1.0a71a76b2c6p-2, -0x1.a76b2c608bcp-2, \
  0x1.34e7dd1046bfp0, -0x1.177dca0ad148p-3, 0x1.1afa975da244p-2, -0x1.5a28976f62ccp0, -0x1.2edec598e3f6p-1, \
  0x1.3a671c09ad18p-1, -0x1.c7eca5d040ep-2, 0x1.ad17df904e64p-1, -0x1.037d8cdc539p-4, 0x1.3991d639835p-3, \
  -0x1.c538cf9598c1p0, -0x1.9f2b3182d8dep-1, -0x1.98c16c6f740fp0, -0x1.6c6f740e8841p0, 0x1.17e2ef7e4a0ep-1, \
  0x1.77bf250763ffp0, -0x1.b5f13801dap-1, -0x1.3801da00087ep-1, -0x1.da00087e99fcp-1, -0x1.0fd33f80868p-6, \
  0x1.6603fbcbc462p-1, 0x1.fde5e2316b41p0, 0x1.e2316b414da4p0, 0x1.6b414da3eda7p0, 0x1.4da3eda6cfdap0, \
  -0x1.25930261b07p-4, -0x1.30261b069ec9p0, 0x1.e4f96136e9e9p0, 0x1.6136e9e8c7edp0, -0x1.161738132c34p0, \
  0x1.8fd9a797fa8cp-1, 0x1.a797fa8b5d4ap-1, -0x1.5d28ad84538p-7, 0x1.aea4f758fd7dp0, 0x1.45f306dc9c9p-52, \
  0x1.836e4e441528p-51, -0x1.b1bbead603d8p-51, -0x1.f56b01ec5418p-50, 0x1.fc2757d1f538p-51, -0x1.505c1596448p-52, \
  0x1.f534ddc0db6p-51, -0x1.911f924eb534p-50, 0x1.b6c52b32788p-52, 0x1.4acc9e21c82p-50, 0x1.3c439041fe5p-51, \
  0x1.c820ff28b1d4p-50, 0x1.fe5163abdeb8p-51, 0x1.63abdebbc56p-51, 0x1.ef5de2b0db94p-50, 0x1.e2b0db92371cp-50, \
  0x1.b7246e3a425p-51, -0x1.c8e2ded9169p-50, 0x1.2126e9700324p-50, -0x1.168ffcdb688cp-50, 0x1.924bba8274p-57, \
  0x1.2eea09d1922p-51, 0x1.04e8c90e7f1p-50, 0x1.921cfe1deb2p-51, -0x1.80f10a71a76cp-50, -0x1.0a71a76b2c6p-50, \
  -0x1.a76b2c608bcp-50, 0x1.a73ee88235f8p-51, -0x1.177dca0ad148p-51, 0x1.1afa975da244p-50, -0x1.68a25dbd8b3p-50, \
  0x1.a24274ce3814p-50, -0x1.8b31c7eca5dp-50, -0x1.c7eca5d040ep-50, -0x1.4ba081bec67p-51, -0x1.037d8cdc539p-52, \
  0x1.3991d639835p-51, 0x1.d639835339f8p-51, 0x1.835339f49c88p-51, 0x1.9cfa4e422fc4p-50, -0x1.b1bdd03a2104p-50, \
  -0x1.d03a21036be4p-50, 0x1.defc941d8ffcp-50, 0x1.283b1ff898p-51, 0x1.8ffc4bffef04p-50, 0x1.2fffbc0b302p-52, \
  -0x1.0fd33f80868p-54, -0x1.33f80868773cp-50, -0x1.0d0ee74a5f8p-55, -0x1.dce94beb25cp-52, 0x1.ad05368fb69cp-50, \
  0x1.368fb69b3f68p-50, -0x1.25930261b07p-52, -0x1.8130d834f648p-51, -0x1.b069ec91617p-52, 0x1.84dba7a31fb4p-50, \
  -0x1.61738132c34p-52, -0x1.c09961a015dp-51, -0x1.61a015d28ad8p-51, -0x1.5d28ad84538p-55, -0x1.456c229c0a0cp-50, \
  -0x1.14e050683a2p-53, -0x1.41a0e84c2f8p-55, -0x1.0742617c6304p-50, -0x1.f56b01ec5418p-98, 0x1.fc2757d1f538p-99, \
  -0x1.505c1596448p-100, 0x1.f534ddc0db6p-99, -0x1.911f924eb534p-98, 0x1.b6c52b32788p-100, 0x1.4acc9e21c82p-98, \
  0x1.3c439041fe5p-99, 0x1.c820ff28b1d4p-98, 0x1.fe5163abdeb8p-99, 0x1.63abdebbc56p-99, 0x1.ef5de2b0db94p-98, \
  0x1.e2b0db92371cp-98, 0x1.b7246e3a425p-99, -0x1.c8e2ded9169p-98, 0x1.2126e9700324p-98, -0x1.168ffcdb688cp-98, \
  0x1.924bba8274p-105, 0x1.2eea09d1922p-99, 0x1.04e8c90e7f1p-98, 0x1.921cfe1deb2p-99, -0x1.80f10a71a76cp-98, \
  -0x1.0a71a76b2c6p-98, -0x1.a76b2c608bcp-98, 0x1.a73ee88235f8p-99, -0x1.177dca0ad148p-99, 0x1.1afa975da244p-98, \
  -0x1.68a25dbd8b3p-98, 0x1.a24274ce3814p-98, -0x1.8b31c7eca5dp-98, -0x1.c7eca5d040ep-98, -0x1.4ba081bec67p-99, \
  -0x1.037d8cdc539p-100, 0x1.3991d639835p-99, 0x1.d639835339f8p-99, 0x1.835339f49c88p-99, 0x1.9cfa4e422fc4p-98, \
  -0x1.b1bdd03a2104p-98, -0x1.d03a21036be4p-98, 0x1.defc941d8ffcp-98, 0x1.283b1ff898p-99, 0x1.8ffc4bffef04p-98, \
  0x1.2fffbc0b302p-100, -0x1.0fd33f80868p-102, -0x1.33f80868773cp-98, -0x1.0d0ee74a5f8p-103, -0x1.dce94beb25cp-100, \
  0x1.ad05368fb69cp-98, 0x1.368fb69b3f68p-98, -0x1.25930261b07p-100, -0x1.8130d834f648p-99, -0x1.b069ec91617p-100, \
  0x1.84dba7a31fb4p-98, -0x1.61738132c34p-100, -0x1.c09961a015dp-99, -0x1.61a015d28ad8p-99, -0x1.5d28ad84538p-103, \
  -0x1.456c229c0a0cp-98, -0x1.14e050683a2p-101, -0x1.41a0e84c2f8p-103, -0x1.0742617c6304p-98, 0x1.9e839cfbc528p-98, \
  -0x1.8c10eb5ada3p-100, -0x1.d6b5b456502p-101, 0x1.f534ddc0db629p-147, -0x1.911f924eb5336p-146, \
  0x1.b6c52b3278872p-148, 0x1.4acc9e21c821p-146, 0x1.3c439041fe516p-147, 0x1.c820ff28b1d5fp-146, \
  0x1.fe5163abdebbcp-147, 0x1.63abdebbc561bp-147, 0x1.ef5de2b0db923p-146, 0x1.e2b0db92371d2p-146, \
  0x1.b7246e3a424ddp-147, -0x1.c8e2ded9169p-146, 0x1.2126e97003249p-146, -0x1.168ffcdb688bp-146, \
  0x1.924bba8274648p-153, 0x1.2eea09d1921dp-147, 0x1.04e8c90e7f0efp-146, 0x1.921cfe1deb1cbp-147, \
  -0x1.80f10a71a76b3p-146, -0x1.0a71a76b2c609p-146, -0x1.a76b2c608bbeep-146, 0x1.a73ee88235f53p-147, \
  -0x1.177dca0ad144cp-147, 0x1.1afa975da2427p-146, -0x1.68a25dbd8b31cp-146, 0x1.a24274ce38136p-146, \
  -0x1.8b31c7eca5d04p-146, -0x1.c7eca5d040df6p-146, -0x1.4ba081bec66e3p-147, -0x1.037d8cdc538dp-148, \
  0x1.3991d63983534p-147, 0x1.d639835339f4ap-147, 0x1.835339f49c846p-147, 0x1.9cfa4e422fc5ep-146, \
  -0x1.b1bdd03a21037p-146, -0x1.d03a21036be27p-146, 0x1.defc941d8ffc5p-146, 0x1.283b1ff897ffep-147, \
  0x1.8ffc4bffef02dp-146, 0x1.2fffbc0b301fep-148, -0x1.0fd33f8086877p-150, -0x1.33f80868773a5p-146, \
  -0x1.0d0ee74a5f593p-151, -0x1.dce94beb25c12p-148, 0x1.ad05368fb69b4p-146, 0x1.368fb69b3f679p-146, \
  -0x1.25930261b069fp-148, -0x1.8130d834f648bp-147, -0x1.b069ec9161738p-148, 0x1.84dba7a31fb35p-146, \
  -0x1.61738132c3403p-148, -0x1.c09961a015d29p-147, -0x1.61a015d28ad84p-147, -0x1.5d28ad8453814p-151, \
  -0x1.456c229c0a0dp-146, -0x1.14e050683a131p-149, -0x1.41a0e84c2f8c6p-151, -0x1.0742617c63044p-146, \
  0x1.9e839cfbc5295p-146, -0x1.8c10eb5ada2b3p-148, -0x1.d6b5b45650128p-149, 0x1.497535fdafd89p-146, \
  0x1.35fdafd88fc6bp-146, 0x1.afd88fc6ae843p-146

/* clang-format on */
#endif
