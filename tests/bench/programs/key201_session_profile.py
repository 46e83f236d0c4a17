import streamlit as st

from warehouse import run_query


def revenue(region, year, include_refunds):  # expect: KEY201 include_refunds
    slot = f"revenue_{region}_{year}"
    if slot not in st.session_state:
        sql = "select month, sum(amount) from sales where region = ? and year = ?"
        if not include_refunds:
            sql += " and amount > 0"
        st.session_state[slot] = run_query(sql + " group by 1", region, year)
    return st.session_state[slot]


st.line_chart(revenue(st.selectbox("Region", ["EU", "US"]), 2024, st.checkbox("Refunds")))
