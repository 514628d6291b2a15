//! The tokens of a request that frame and address it. They stand for no header.

pub(crate) const RESOURCE_ID: u16 = 0x00;
pub(crate) const PAYLOAD_PRESENT: u16 = 0x02;
pub(crate) const REPLICA_PATH: u16 = 0x13;
pub(crate) const DATABASE_NAME: u16 = 0x15;
pub(crate) const CONTAINER_NAME: u16 = 0x16;
pub(crate) const ITEM_NAME: u16 = 0x17;
pub(crate) const ATTACHMENT_NAME: u16 = 0x18;
pub(crate) const USER_NAME: u16 = 0x19;
pub(crate) const PERMISSION_NAME: u16 = 0x1A;
pub(crate) const PROCEDURE_NAME: u16 = 0x1B;
pub(crate) const UDF_NAME: u16 = 0x1C;
pub(crate) const TRIGGER_NAME: u16 = 0x1D;
pub(crate) const CONFLICT_NAME: u16 = 0x20;
pub(crate) const TRANSPORT_REQUEST_ID: u16 = 0x4D;
