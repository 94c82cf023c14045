"""Makes the schools' four CSV files from the two Stata files in the current folder."""

import pandas as pd

MAIN: list[str] = """
testscore str_s med_income_z te_avgyr_s exp_1000_1999_d frpm_frac_s ell_frac_s freem_frac_s enrollment_s fep_frac_s
edi_s re_aian_frac_s re_asian_frac_s re_baa_frac_s re_fil_frac_s re_hl_frac_s re_hpi_frac_s re_tom_frac_s re_nr_frac_s
te_fte_s te_1yr_frac_s te_2yr_frac_s te_tot_fte_rat_s exp_2000_2999_d exp_3000_3999_d exp_4000_4999_d exp_5000_5999_d
exp_6000_6999_d exp_7000_7999_d exp_8000_8999_d expoc_1000_1999_d expoc_2000_2999_d expoc_3000_3999_d
expoc_4000_4999_d expoc_5000_5999_d revoc_8010_8099_d revoc_8100_8299_d revoc_8300_8599_d revoc_8600_8799_d
""".split()
FURTHER: list[str] = """
age_frac_5_17_z age_frac_18_24_z age_frac_25_34_z age_frac_35_44_z age_frac_45_54_z age_frac_55_64_z age_frac_65_74_z
age_frac_75_older_z pop_1_older_z sex_frac_male_z ms_frac_now_married_z ms_frac_now_divorced_z ms_frac_now_widowed_z
ed_frac_hs_z ed_frac_sc_z ed_frac_ba_z ed_frac_grd_z hs_frac_own_z moved_frac_samecounty_z moved_frac_difcounty_z
moved_frac_difstate_z moved_frac_abroad_z charter_s yrcal_s unified_d la_unified_d sd_unified_d
""".split()

for source, half in [("insample", "train"), ("outofsample", "test")]:
    schools = pd.read_stata(f"ca_school_testscore_{source}.dta", convert_categoricals=False)
    schools[MAIN].astype("float64").to_csv(f"schools-{half}.csv", index=False)
    schools[MAIN + FURTHER].astype("float64").to_csv(f"schools65-{half}.csv", index=False)
