//! Which declaration a name means. Each value is the one that GNAT computes.

use super::assert_holds;

/// `V` and `F` are 1 where the private part of `P` is hidden and `A` is used, and 2 where it is seen.
const RIVALS: &str = "package A is V : Integer := 1; function F return Integer is (1); end; \
    package P is private V : Integer := 2; function F return Integer is (2); end;";

#[track_caller]
fn assert_in_child(units: &str, declarations: &str, condition: &str) {
    let context = format!("{RIVALS} with A; use A; {units} with P.C;");
    assert_holds(&context, declarations, condition);
}

#[test]
fn a_private_part_is_hidden_from_outside() {
    let packages = r#"package A is V : Integer := 1; end;
        package P is type T is range 0 .. 9; type R is tagged private;
        function W (X : R) return Integer is (1); function Inside (X : T) return T;
        private V : Integer := 2; type R is tagged record W : Integer := 2; end record;
        function "-" (A, B : T) return T is (0); function Inside (X : T) return T is (X - 1); end;
        use P; use A; X : T := 3; Y : R;"#;
    for truth in ["V = 1", "Y.W = 1", "X - 1 = 2", "Inside (X) = 0"] {
        assert_holds("", packages, truth);
    }
    let seen = r#"package P is type K is private; type R is tagged record Count : Integer := 2; end record;
        private type K is null record; function "=" (A, B : K) return Boolean is (False);
        function Count (X : R) return Integer is (1); end; use P; X : K; Y : R;"#;
    let overridden = "package A is type T is tagged null record; function F (X : access T) return Integer is (1); end; \
        package B is type U is new A.T with null record; \
        private overriding function F (X : access U) return Integer is (2); end; X : aliased B.U;";
    assert_holds("", overridden, "B.F (X'Access) = 2");
    assert_holds("", seen, "X /= X and Y.Count = 2");
}

#[test]
fn a_use_clause_does_not_replace_an_operator_of_standard() {
    let package = r#"package P is function "+" (A, B : Integer) return Integer is (0); end;
        use P; X : Integer := 1;"#;
    assert_holds("", package, r#"X + X = 2 and P."+" (X, X) = 0"#);
}

#[test]
fn a_public_child_sees_its_parents_private_part_only_past_its_visible_part() {
    let package = "package P.C is X : Integer := V * 10 + F; \
        package Inner is K : constant Integer; private K : constant Integer := V; end; \
        function First return Integer; function Later return Integer; \
        type R is record N : Integer := V; end record; \
        private function First return Integer is (V * 10 + F); end; \
        package body P.C is function Later return Integer is (V); end;";
    let values = "P.C.X = 11 and P.C.Inner.K = 1 and O.N = 1 and P.C.First = 22 and P.C.Later = 2";
    assert_in_child(package, "O : P.C.R;", values);
    let function = "function P.C (N : Integer := V) return Integer; \
        function P.C (N : Integer := A.V) return Integer is begin return N * 10 + V; end;";
    assert_in_child(function, "", "P.C = 12");
    let generic = "generic N : Integer := V; package P.C is X : Integer := N * 10 + V; \
        Y : constant Integer; private Y : constant Integer := V; end;";
    assert_in_child(generic, "package I is new P.C;", "I.X = 11 and I.Y = 2");
}

#[test]
fn every_descendant_of_a_private_child_sees_the_private_part_above_it() {
    let units = "private package P.D is X : Integer := V; private V : Integer := 4; end; \
        package P.D.E is X : Integer := V; end; function P.C return Integer; \
        with P.D.E; function P.C return Integer is begin return P.D.X * 10 + P.D.E.X; end;";
    assert_in_child(units, "", "P.C = 22");
}

#[test]
fn a_child_calls_the_overriding_that_it_cannot_see() {
    let context = "package Q is type T is tagged null record; function G (X : T) return Integer is (1); end; \
        with Q; package P is type U is new Q.T with null record; \
        private overriding function G (X : U) return Integer is (2); end; \
        package P.C is O : U; X : Integer := G (O); end; with P.C;";
    assert_holds(context, "", "P.C.X = 2");
}

#[test]
fn a_use_clause_applies_only_after_it() {
    let packages = "package A is V : Integer := 1; end; package B is V : Integer := 3; end; use A; \
        package N is X : Integer := V; function G return Integer is (V); use B; end;";
    assert_holds("", packages, "N.X = 1 and N.G = 1");
}

#[test]
fn an_aspect_sees_the_rest_of_its_part_and_no_more() {
    let package = "package P.C is subtype Early is Integer with Dynamic_Predicate => Early = V + W; \
        type T is range 0 .. 9 with Default_Value => K; K : constant := 4; W : Integer := 10; \
        private V : Integer := 5; end;";
    let objects = "N : Integer := 11; D : P.C.T;";
    assert_in_child(package, objects, "N in P.C.Early and Integer (D) = 4");
}

#[test]
fn a_used_operator_without_a_predefined_twin_is_called() {
    let package = r#"type T is range 0 .. 9; type E is (Low, High); type R is null record;
        package K is function "and" (A, B : T) return T is (7); function "**" (A, B : T) return T is (8);
        function "+" (A, B : E) return E is (High); function "<" (A, B : R) return Boolean is (True); end;
        use K; X : T := 2; Y : E := Low; Z : R;"#;
    assert_holds(
        "",
        package,
        "(X and X) = 7 and X ** X = 8 and Y + Y = High and Z < Z",
    );
}

#[test]
fn the_formals_of_an_instance_are_used_only_through_a_formal_package() {
    let units = r#"type T is (Low, High); package A is Size : Integer := 1; end; use A;
        function Never (L, R : T) return Boolean is (False);
        generic type E is private; with function "=" (L, R : E) return Boolean; Size : Integer;
        package Sets is end; package S is new Sets (T, Never, 2); X : T := Low;
        generic with package Given is new Sets (<>); package Reader is use Given; N : Integer := Size; end;"#;
    let outside = format!(
        "{units} package Near is use S; Same : Boolean := X = X; N : Integer := Size; end;"
    );
    assert_holds("", &outside, "Near.Same and Near.N = 1");
    let inside = format!(
        "{} package R is new Reader (S);",
        units.replace("use A;", "")
    );
    assert_holds("", &inside, "R.N = 2");
}
