// SPDX-License-Identifier: GPL-2.0-or-later
/* A module for probes to watch: writing N to its parameter `run` makes calls with known values. */
#include <linux/kprobes.h>
#include <linux/module.h>

struct parcel {
	long weight;
	struct {
		int zone;
		const char *city;
	} to;
	u16 sizes[3];
};

static volatile long probed_sink;
static int probed_runs;

/* Not cloned, so that it keeps the parameters that it is written with. */
#define APART static noinline __used __attribute__((noipa))

APART void probed_note(long value)
{
	probed_sink = value;
}

static __always_inline void probed_stamp(int postage)
{
	probed_note(postage);
	probed_note(postage + 1);
}

APART long probed_send(struct parcel *parcel, int count)
{
	long total = parcel->weight * count;

	probed_note(count);
	probed_note(total); /* the probed line */
	probed_stamp(count);
	return total + 1;
}

APART void probed_step_a(int n)
{
	probed_note(n);
}

APART void probed_step_b(int n)
{
	probed_note(-n);
}

APART void probed_step_hidden(int n)
{
	probed_sink = n;
}
NOKPROBE_SYMBOL(probed_step_hidden);

/* The kernel refuses a probe where ftrace has no call. */
APART notrace void probed_step_quiet(int n)
{
	probed_sink = n;
}

APART notrace void probed_step_quieter(int n)
{
	probed_sink = -n;
}

static int probed_run(const char *text, const struct kernel_param *param)
{
	struct parcel parcel = { 250, { 9, "Oslo" }, { 30, 20, 10 } };
	int n;

	if (kstrtoint(text, 10, &n))
		return -EINVAL;
	probed_runs++;
	probed_note(probed_send(&parcel, n));
	probed_stamp(n * 100);
	probed_step_a(n + 1);
	probed_step_b(n + 2);
	probed_step_hidden(n + 3);
	return 0;
}
module_param_call(run, probed_run, NULL, NULL, 0200);

static int __init probed_init(void)
{
	probed_note(probed_runs);
	return 0;
}

static void __exit probed_exit(void)
{
}

module_init(probed_init);
module_exit(probed_exit);
MODULE_DESCRIPTION("Makes calls with known values");
MODULE_LICENSE("GPL");
