void valve_open(void);
void valve_flush_and_exit(long code);
void hose_attach(void);
void hose_detach(void);
struct hose { int inner_bore; };
