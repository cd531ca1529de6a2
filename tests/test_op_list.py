from tools import op_list


def test_the_page_in_the_docs_is_current():
    assert op_list.PAGE.read_text(encoding="utf-8") == op_list.render(), "run `nox -s ops`"
