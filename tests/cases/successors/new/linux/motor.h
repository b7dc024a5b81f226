struct pump_motor { int max_rpm; };
