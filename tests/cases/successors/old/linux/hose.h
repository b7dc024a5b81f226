void hose_attach(void);
void hose_detach(void);
void hose_coil(void);
struct hose { int bore; };
