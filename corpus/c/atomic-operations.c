// sc: safe, ra: safe, c11: safe
// What each atomic operation gives and leaves, in C11's and in GCC's spellings.
#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>

atomic_int counter = ATOMIC_VAR_INIT(5);
_Atomic(unsigned char) small = 255;
int slots[3], plain;
int *_Atomic cursor = slots;
atomic_flag flag = ATOMIC_FLAG_INIT;

int main(void)
{
	int expected = 1;

	assert(atomic_fetch_add(&counter, 2) == 5 && atomic_fetch_sub(&counter, 1) == 7);
	assert(atomic_fetch_or(&counter, 9) == 6 && atomic_fetch_and(&counter, 12) == 15);
	assert(atomic_fetch_xor(&counter, 5) == 12 && atomic_exchange(&counter, 3) == 9);
	assert(!atomic_compare_exchange_strong(&counter, &expected, 4) && expected == 3);
	assert(atomic_compare_exchange_strong(&counter, &expected, 4) && counter == 4);
	assert(counter++ == 4 && (counter *= 3) == 15 && --counter == 14 && (counter >>= 1) == 7);
	assert(++small == 0 && atomic_fetch_sub(&small, 1) == 0 && small == 255);
	assert(cursor++ == slots && atomic_load(&cursor) == &slots[1] && (cursor -= 1) == slots);
	assert(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
	atomic_flag_clear(&flag);
	assert(!atomic_flag_test_and_set_explicit(&flag, memory_order_acquire));

	__atomic_store_n(&plain, 1, __ATOMIC_RELEASE);
	assert(__atomic_add_fetch(&plain, 2, __ATOMIC_ACQ_REL) == 3 && __sync_fetch_and_add(&plain, 1) == 3);
	assert(!__atomic_compare_exchange_n(&plain, &expected, 9, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE));
	assert(__sync_bool_compare_and_swap(&plain, expected, 6) && __sync_val_compare_and_swap(&plain, 0, 1) == 6);
	__sync_synchronize();
	assert(__sync_lock_test_and_set(&plain, 1) == 6);
	__sync_lock_release(&plain);
	assert(__atomic_load_n(&plain, __ATOMIC_ACQUIRE) == 0);
	return 0;
}
