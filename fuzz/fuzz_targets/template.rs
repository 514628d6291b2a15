#![no_main]

cosmolite_fuzz::entry_point!(template);
