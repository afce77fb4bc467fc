<!-- Goes to {goal} with Nav2's nodes. It keeps its path until the goal changes or the path is
     blocked. After a failure it forgets what it has sensed, backs off and tries again. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Navigate">
    <RecoveryNode number_of_retries="3">
      <PipelineSequence>
        <RateController hz="2">
          <Fallback>
            <Sequence>
              <Inverter><GlobalUpdatedGoal/></Inverter>
              <ValidatePath path="{path}"/>
            </Sequence>
            <ComputePathToPose goal="{goal}" path="{path}" error_msg="{reason}"/>
          </Fallback>
        </RateController>
        <FollowPath path="{path}" error_msg="{reason}"/>
      </PipelineSequence>
      <Sequence>
        <ClearEntireCostmap/>
        <ForceSuccess><BackUp backup_dist="0.2" backup_speed="0.1"/></ForceSuccess>
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>
</root>
