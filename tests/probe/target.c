// SPDX-License-Identifier: GPL-2.0-or-later
/* What tests/probe.t probes. It needs no header, so that it builds for any machine. */
#define APART __attribute__((noinline))

struct part {
	int id;
	const char *label;
	unsigned int low : 3, high : 5;
};

struct order {
	long total;
	struct part first;
	struct part *next;
	int counts[4];
	char code[8];
	union {
		unsigned short tag;
		long wide;
	};
	short grid[2][3];
};

volatile long sink;
int rate = 17;

APART void note(long value);
APART int price(struct order *order, int amount, const char *buyer);
APART long spread(long a, long b, long c, long d, long e, long f, long g);
APART void stage_one(int n);
APART void stage_two(int n);

void note(long value)
{
	sink = value;
	/* Keeps the compiler from knowing which registers survive the call. */
	__asm__ volatile("" ::: "memory");
}

static inline __attribute__((always_inline)) int taxed(int net)
{
	note(net);
	return net + rate;
}

int price(struct order *order, int amount, const char *buyer)
{
	int doubled = amount * 2;

	note(*buyer);
	note(doubled); /* the probed line */
	doubled += taxed(amount);
	return (int)order->total + doubled;
}

long spread(long a, long b, long c, long d, long e, long f, long g)
{
	return a + b + c + d + e + f + g;
}

void stage_one(int n)
{
	note(n + 1);
}

void stage_two(int n)
{
	note(n + 2);
}

static APART int cloned(const struct order *order, int unused)
{
	(void)unused;
	note(order->total);
	return (int)sink;
}

int main(int argc, char **argv)
{
	struct part second = { 8, "second" };
	struct order order = {
		1000 * argc, { 7, "first", 5, 19 },	  &second, { 10, 11, 12, 13 }, "AB-1",
		{ 513 },     { { 1, 2, 3 }, { 4, 5, 6 } }
	};

	note(price(&order, argc + 20, argv[argc - 1]));
	note(taxed((int)sink));
	note(spread(argc, 2, 3, 4, 5, 6, argc + 70));
	stage_one(argc);
	stage_two(argc + 1);
	note(cloned(&order, 0));
	return 0;
}
