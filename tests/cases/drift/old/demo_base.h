struct demo_ring {
	int head;
	int tail;
};
