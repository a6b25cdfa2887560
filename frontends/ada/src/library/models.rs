//! The sources of the models.

/// Every model of a container has these components, and is indexed through this function.
pub(crate) const ITEMS: &str = "items";
pub(crate) const LENGTH: &str = "used";
pub(crate) const REFERENCE: &str = "reference";

/// GNAT builds these on the waits of the operating system, which an abort does not end.
pub(crate) fn ignores_abort(unit: &str) -> bool {
    [
        "ada.synchronous_barriers",
        "ada.synchronous_task_control",
        "gnat.task_lock",
        "system.task_lock",
    ]
    .contains(&unit)
}

pub(crate) fn ignores_capacity(unit: &str) -> bool {
    unit.starts_with("ada.containers.bounded_") && !unit.ends_with("_queues")
}

macro_rules! text {
    ($file:literal) => {
        include_str!(concat!("../../library/", $file, ".ada"))
    };
}

/// The source of the model of a unit. In one that serves several units, `Unit` is its name,
/// `Formals;` its generic parameters and `Holder` its type.
pub(crate) fn model(name: &str) -> Option<String> {
    let container = name.strip_prefix("ada.containers.").unwrap_or_default();
    let plain = ["bounded_", "unbounded_", "indefinite_"]
        .iter()
        .find_map(|kind| container.strip_prefix(kind));
    let text: String = match (name, plain.unwrap_or(container)) {
        ("ada.assertions", _) => text!("assertions").into(),
        ("ada.finalization", _) => text!("finalization").into(),
        ("ada.task_attributes", _) => text!("task_attributes").into(),
        ("ada.real_time.timing_events", _) => text!("timing_events").into(),
        ("interfaces", _) => text!("interfaces").into(),
        ("ada.exceptions", _) => text!("exceptions").into(),
        ("ada.task_identification", _) => text!("task_identification").into(),
        ("ada.unchecked_deallocation" | "unchecked_deallocation", _) => {
            text!("deallocation").into()
        }
        ("ada.strings.unbounded", _) => text!("unbounded_strings").into(),
        ("ada.synchronous_task_control", _) => text!("suspension_objects").into(),
        ("ada.synchronous_barriers", _) => text!("barriers").into(),
        ("gnat.semaphores", _) => text!("semaphores").into(),
        ("gnat.bounded_buffers", _) => text!("bounded_buffers").into(),
        ("gnat.task_lock" | "system.task_lock", _) => text!("task_lock").into(),
        (_, "synchronized_queue_interfaces") => text!("queue_interfaces").into(),
        (_, kind @ ("synchronized_queues" | "priority_queues")) => {
            queue(kind == "priority_queues", container.starts_with("bounded"))
        }
        (_, "vectors") => sequence(
            "Vector",
            "type Index_Type is range <>; type Element_Type is private;",
        ),
        (_, "doubly_linked_lists") => {
            sequence("List", "type Element_Type is private;").replace("Index_Type", "Positive")
        }
        (_, kind @ ("ordered_maps" | "hashed_maps" | "ordered_sets" | "hashed_sets")) => {
            table(kind)
        }
        _ => return None,
    };
    Some(text.replace("Unit", name))
}

fn sequence(holder: &str, formals: &str) -> String {
    let equality = r#"with function "=" (Left, Right : Element_Type) return Boolean is <>;"#;
    text!("sequences")
        .replace("Holder", holder)
        .replace("Formals;", &format!("{formals} {equality}"))
}

fn queue(has_priorities: bool, is_bounded: bool) -> String {
    let priorities = "type Queue_Priority is private;
        with function Get_Priority (Element : Queue_Interfaces.Element_Type) return Queue_Priority is <>;
        with function Before (Left, Right : Queue_Priority) return Boolean is <>;";
    let either = |condition: bool, text| if condition { text } else { "" };
    let formals = [
        either(has_priorities, priorities),
        either(is_bounded, "Default_Capacity : Integer;"),
    ];
    let overtakes = "Before (Get_Priority (New_Item), Get_Priority (Items (Place - 1)))";
    text!("queues")
        .replace("Formals;", &formals.concat())
        .replace(
            "Limit;",
            either(is_bounded, "Capacity : Integer := Default_Capacity;"),
        )
        .replace(
            "Has_Room",
            if is_bounded {
                "Used < Capacity"
            } else {
                "True"
            },
        )
        .replace(
            "Overtakes",
            if has_priorities { overtakes } else { "False" },
        )
}

fn table(kind: &str) -> String {
    let (is_map, is_ordered) = (kind.ends_with("maps"), kind.starts_with("ordered"));
    let types = if is_map {
        "type Key_Type is private; type Element_Type is private;"
    } else {
        "type Element_Type is private;"
    };
    let (functions, same, before) = match (is_ordered, is_map) {
        (true, _) => (
            "with function \"<\" (Left, Right : Key_Type) return Boolean is <>;",
            "not (A < B) and then not (B < A)",
            "A < B",
        ),
        (_, true) => (
            "with function Hash (Key : Key_Type) return Integer; with function Equivalent_Keys (A, B : Key_Type) return Boolean;",
            "Equivalent_Keys (A, B)",
            "False",
        ),
        _ => (
            "with function Hash (Key : Key_Type) return Integer; with function Equivalent_Elements (A, B : Key_Type) return Boolean;",
            "Equivalent_Elements (A, B)",
            "False",
        ),
    };
    let text = text!("tables")
        .replace("Formals;", &format!("{types} {functions}"))
        .replace("Hash_Value", if is_ordered { "0" } else { "Hash (Key)" })
        .replace("Same_Test", same)
        .replace("Order_Test", before);
    if is_map {
        return text.replace("Holder", "Map").replace("Own_Key", "Key");
    }
    // A set is a map from each element to itself.
    let text = text
        .replace("Key : Key_Type; New_Item", "New_Item")
        .replace("(Container, Key, New_Item)", "(Container, New_Item)");
    text.replace("Own_Key", "New_Item")
        .replace("Holder", "Set")
        .replace("Key_Type", "Element_Type")
}
